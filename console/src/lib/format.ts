export const DAY_MS = 86_400_000;

const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const day = (time: string | number) => DAY.format(new Date(time));
export const moment = (time: string) => MOMENT.format(new Date(time));
export const isoDay = (time: number) => new Date(time).toISOString().slice(0, 10);
export const count = (value: number) => value.toLocaleString();
export const counted = (value: number, one: string, many = `${one}s`) =>
  `${count(value)} ${value === 1 ? one : many}`;
export const milliseconds = (value: number) => `${value.toFixed(value < 10 ? 1 : 0)} ms`;
/** Ids start with their time, so it is the end that tells them apart. */
export const shortId = (id: string) => id.slice(-8);
export const actor = (name: string) => name.replace(/^key:.*(.{8})$/, "key …$1");
export const words = (name: string) => name.replaceAll("_", " ");
export const listOf = (text: string) =>
  text
    .split(",")
    .map((each) => each.trim())
    .filter(Boolean);
/** For a row: the start of a text on one line, without the address that ends an event. */
export const opening = (text: string) =>
  text
    .slice(0, 400)
    .trim()
    .replace(/\s+https?:\S*$/, "")
    .replace(/\n\s*\n/g, " — ")
    .replace(/\s+/g, " ");
