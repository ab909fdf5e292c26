// The system's theme, until the person chooses the other.

const KEY = "foliot.theme";
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
}

export function switchTheme() {
  if (localStorage.getItem(KEY)) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, systemTheme() === "dark" ? "light" : "dark");
  applyTheme();
}
