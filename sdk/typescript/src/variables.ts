/** What the program gave, or else the variable, without what an env file leaves around it. */
export function setting(given: string | undefined, variable: string, keepQuotes = false): string {
  const bare = (given ?? process.env[variable] ?? "").trim();
  return !keepQuotes && /^("[^"]*"|'[^']*')$/.test(bare) ? bare.slice(1, -1).trim() : bare;
}
