// The page's only way to the plugin that serves it.

const retryDelay = 1000;

// The browser keeps the token for this address and port alone, so that other tabs and bookmarks work.
const bearer = (key = localStorage.getItem("token")) => ({ Authorization: `Bearer ${key}` });

// signIn trades the key in the address for the token, and takes it out of the address.
export async function signIn() {
  const key = location.hash.match(/^#token=(\w+)/)?.[1];
  if (!key) return;
  history.replaceState(null, "", "#/fleet");
  const response = await fetch("api/sign-in", { method: "POST", headers: bearer(key) });
  if (response.ok) localStorage.setItem("token", await response.json());
}

export async function call(name, argument) {
  const response = await fetch(`api/${name}`, { method: "POST", headers: bearer(), body: JSON.stringify(argument) });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

// follow reports each change of the view, and each break: "signed-out" or "stopped". It never gives up.
// A hidden tab lets go, since a browser has only six connections for all its tabs of one address.
export async function follow(onChange, onBreak) {
  for (;;) {
    const hidden = new AbortController();
    document.onvisibilitychange = () => document.hidden && hidden.abort();
    const why = await read(hidden.signal, onChange).catch(() => "stopped");
    if (!hidden.signal.aborted) onBreak(why);
    await new Promise((resume) => {
      if (document.hidden) document.onvisibilitychange = resume;
      else setTimeout(resume, retryDelay);
    });
  }
}

async function read(signal, onChange) {
  const response = await fetch("api/view", { headers: bearer(), signal });
  if (response.status === 401) return "signed-out";
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let whole = true; ; ) {
    const { done, value } = await reader.read();
    if (done) return "stopped";
    const lines = value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop();
    for (const line of lines) {
      onChange(JSON.parse(line), whole);
      whole = false;
    }
  }
}
