import { ComputeStack } from "./components";

const stack = ComputeStack.fromConfig("compute");

export const cinder = stack.cinder;
export const issuers = stack.issuers;
