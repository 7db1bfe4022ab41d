// How numbers, times and names are spelt.

export const count = (n) => n.toLocaleString("en", n < 100000 ? {} : { notation: "compact", maximumFractionDigits: 1 });
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
export const words = (name) => name[0] + name.slice(1).toLowerCase();
export const clock = (time, seconds) => new Date(time).toLocaleTimeString([], { hourCycle: "h23", timeStyle: seconds ? "medium" : "short" });
export const delay = (us) => (us < 1000 ? `${us} µs` : `${(us / 1000).toFixed(1)} ms`);
export const ordinal = (n) => n + ({ one: "st", two: "nd", few: "rd" }[new Intl.PluralRules("en", { type: "ordinal" }).select(n)] ?? "th");
export const listed = (names) => new Intl.ListFormat("en").format(names);

export function dollars(amount) {
  const digits = amount && Math.abs(amount) < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return amount.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

// money avoids showing zero where none of the sums' answers had a known price.
export const money = (amount, known, sums) => (known || !(sums.priced + sums.unpriced) ? dollars(amount) : "Unknown");
