// Switches between the light and the dark theme. Until the switch is used, the page follows the system.

const KEY = "plyscan-theme";
const root = document.documentElement;

// Some browsers refuse all storage. The choice then lasts until the page is closed.
try {
  root.dataset.theme = localStorage.getItem(KEY) ?? "";
} catch {}

function toggle(): void {
  const isDark = root.dataset.theme
    ? root.dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  try {
    localStorage.setItem(KEY, root.dataset.theme);
  } catch {}
}

export function ThemeSwitch() {
  return (
    <button type="button" class="theme" onClick={toggle} aria-label="Light or dark" title="Light or dark">
      ◐
    </button>
  );
}
