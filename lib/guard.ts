// What the drain guard's objects, and the commands that speak of them, must agree on.

/** Of the pod on each hypervisor that cannot be evicted. */
export const guardPodApp = "drain-guard";

/** The node's name follows. Of a refused eviction kubectl shows nothing but the pod's name, so that is the message. */
export const guardPodPrefix = "waits-for-guests--run-computectl-drain-";
