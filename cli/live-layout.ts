// What the live view shows in the lines that it has.
import type { Progress } from "../lib/board";
import { type Line, styled } from "./output";

interface GuestAtWork extends Progress {
  name: string;
  since: number;
}

export interface NodeAtWork {
  name: string;
  /** It has none if only its guests' moves are known. */
  activity?: string;
  since: number;
  guests: Map<string, GuestAtWork>;
}

export interface Work {
  since: number;
  count?: { ended: number; all: number };
  /** In the order in which they began. */
  nodes: Map<string, NodeAtWork>;
}

const barWidth = 12;

/** Nodes come before guests, and the oldest first: that is where work is stuck. */
export function layoutOf(work: Work, height: number): Line[] {
  const all = [...work.nodes.values()];
  const shown = all.length < height ? all : all.slice(0, height - 2);
  const width = Math.max(0, ...shown.map(({ name }) => name.length));
  let room = height - 1 - all.length;
  const lines = shown.flatMap((node) => {
    const guests = [...node.guests.values()];
    if (guests.length > room) return [nodeLine(node, width, guests)];
    room -= guests.length;
    return [nodeLine(node, width), ...guests.map(guestLine)];
  });
  const rest = shown.length < all.length ? [`and ${all.length - shown.length} more nodes`] : [];
  return [heading(work), ...lines, ...rest];
}

function heading({ since, count, nodes }: Work): Line {
  const guests = [...nodes.values()].reduce((sum, node) => sum + node.guests.size, 0);
  const ended = count ? `, ${count.ended} of ${count.all} ended` : "";
  return styled("bold", `After ${timeSince(since)}. Nodes: ${nodes.size} at work${ended}. Guests: ${guests} at work.`);
}

/** `summed` are its guests, if they have no lines of their own. */
function nodeLine({ name, activity, since }: NodeAtWork, width: number, summed: GuestAtWork[] = []): Line {
  const share = summed.reduce((sum, guest) => sum + (guest.share ?? 0), 0) / summed.length;
  const guests =
    summed.length > 0 ? `${bar(share)} of ${summed.length} ${summed.length === 1 ? "guest" : "guests"}` : "";
  const words = [timeSince(since).padStart(5), guests, activity].filter(Boolean);
  return [...styled("cyan", name.padEnd(width)), `  ${words.join("  ")}`];
}

/** The tenant's name comes last, where its length moves nothing else. */
function guestLine({ name, activity, share, since }: GuestAtWork): Line {
  return `  ${bar(share)}  ${timeSince(since).padStart(5)}  ${activity}: ${name}`;
}

function bar(share?: number): string {
  const filled = "=".repeat(Math.floor((share ?? 0) * barWidth));
  const percent = share === undefined ? "" : `${Math.floor(share * 100)}%`;
  return `[${filled.padEnd(barWidth)}] ${percent.padStart(4)}`;
}

function timeSince(start: number): string {
  const seconds = Math.floor((Date.now() - start) / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const padded = (part: number): string => String(part).padStart(2, "0");
  return `${hours > 0 ? `${hours}:${padded(minutes)}` : minutes}:${padded(seconds % 60)}`;
}
