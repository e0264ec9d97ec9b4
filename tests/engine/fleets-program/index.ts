import { program } from "./program";

void program();
