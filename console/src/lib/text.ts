/** The address if it is one of the web, and else nothing: `javascript:` must never become a link. */
export function webAddress(url: string): string | undefined {
  try {
    const { protocol, href } = new URL(url);
    return ["https:", "http:"].includes(protocol) ? href : undefined;
  } catch {
    return undefined;
  }
}

/** Cuts a text so that the odd pieces are the phrases, in any case. */
export function splitAround(text: string, phrases: string[]): string[] {
  const patterns = phrases
    .filter((phrase) => phrase.trim())
    .sort((one, other) => other.length - one.length)
    .map((phrase) =>
      phrase
        .trim()
        .replace(/[.*+?^${}()|[\]\\]/g, "\\$&")
        .replace(/\s+/g, "\\s+"),
    );
  return patterns.length ? text.split(new RegExp(`(${patterns.join("|")})`, "i")) : [text];
}
