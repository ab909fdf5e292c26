// The system's theme, until the person chooses the other.

const KEY = "foliot.theme";
const systemTheme = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");

export function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.getItem(KEY) ?? "";
}

export function switchTheme() {
  const other = (localStorage.getItem(KEY) ?? systemTheme()) === "dark" ? "light" : "dark";
  if (other === systemTheme()) localStorage.removeItem(KEY);
  else localStorage.setItem(KEY, other);
  applyTheme();
}
