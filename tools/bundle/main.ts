// load.js runs this for an entry point whose bundle is missing or out of date.
import { runMain } from "../run-main";
import { bundle } from ".";

runMain(() => Promise.all(process.argv.slice(2).map(bundle)));
