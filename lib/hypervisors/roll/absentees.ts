// Hosts that an earlier run of a job has left rebooting. A kubelet that shuts down gracefully ends its pods, and no new
// ones are made while the node is not ready.
import { servesGuests } from "../../daemon";
import type { LiveFleet } from "../../rollout/live-fleet";
import type { Absentees } from "../../rollout/rollout";
import { few } from "../../settings/text";
import { Timeout, until } from "../../wait";
import type { Job } from "./job";
import { isLeftByJob } from "./objections";
import { adviceOn, staysDisabled } from "./outage";
import type { Run } from "./run";

export function absenteesOf(run: Run, { timeoutSeconds: seconds }: Job, chosen: string[]): Absentees {
  const { site, backlog } = run;
  const marked = chosen.filter((node) => backlog.marked.has(node));
  const among = (fleet: LiveFleet): string[] =>
    marked.filter(
      (node) => isLeftByJob(run, fleet, node) && !fleet.membersAmong(fleet.podsOn(node)).some(servesGuests),
    );
  return {
    among,
    async untilBack(fleet) {
      let absent: string[] = [];
      await until({ seconds, report: site.report, signal: site.signal, quiet: true }, () => {
        absent = among(fleet);
        return Promise.resolve(absent.length > 0 ? `Waiting for the pods of ${few(absent)}, after a reboot` : {});
      }).catch((error: unknown) => {
        const [node] = absent;
        if (!(error instanceof Timeout) || node === undefined) throw error;
        const cause = `The rollout stopped at node ${node}: after ${seconds} s, it has no pod. ${staysDisabled}.`;
        throw new Error(`${cause}\n${adviceOn(run, node)}`, { cause: error });
      });
    },
  };
}
