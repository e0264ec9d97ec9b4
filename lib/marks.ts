/** The start of each reason for which a host is disabled in nova. */
export const marks = {
  drain: "computectl drain: ",
  evacuate: "computectl evacuate: ",
  roll: "computectl roll --drain has not finished with node",
  /** nova's own, while it has no libvirtd. It enables such a host by itself, in the middle of a drain too. */
  nova: "AUTO: ",
};
