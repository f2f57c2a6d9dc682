//go:build browser

// Package browser drives the dashboard in real Chromium, as a person would: by what it shows, the mouse and keys.
package browser

import (
	"bufio"
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/argofleet/argofleet/test/rig"
)

var screenshots = flag.String("screenshots", "", "A folder in which to keep pictures of the dashboard.")

// Dashboard is one run of the plugin's command.
type Dashboard struct {
	// Address is the one that it printed, with the token.
	Address string
	Stop    func()
}

// Serve runs kubectl argofleet dashboard until the test ends.
func Serve(t testing.TB, kubeconfig string, args ...string) *Dashboard {
	t.Helper()
	plugin, err := rig.Program("kubectl-argofleet")
	rig.Must(t, err)
	command := exec.CommandContext(t.Context(), plugin, append([]string{"dashboard", "--open=false", "--port=0"}, args...)...)
	var notes strings.Builder
	command.Env, command.Stderr = []string{"HOME=" + t.TempDir(), "KUBECONFIG=" + kubeconfig}, &notes
	output, err := command.StdoutPipe()
	rig.Must(t, err)
	rig.Must(t, command.Start())
	stop := sync.OnceFunc(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	t.Cleanup(stop)
	address, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		stop()
		t.Fatalf("the dashboard printed no address: %s", notes.String())
	}
	return &Dashboard{strings.TrimSpace(address), stop}
}

// At returns the address of a view, which has no token.
func (d *Dashboard) At(view string) string {
	origin, _, _ := strings.Cut(d.Address, "#")
	return origin + "#/" + view
}

// Page is a tab in a browser of its own. An exception, or a breach of the content security policy, fails the test.
type Page struct {
	t   testing.TB
	ctx context.Context
}

// Start runs the browser that CHROMIUM names, or else the one on PATH. It can reach nothing but loopback.
func Start(t testing.TB) *Page {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		t.Fatalf("%v; install Chromium, or name it in CHROMIUM", err)
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))...)
	ctx, _ = chromedp.NewContext(ctx)
	p, messages := &Page{t, ctx}, chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			// Tests refuse and cut requests on purpose.
			if err == nil && !strings.Contains(message.Text, "Failed to load resource") {
				t.Errorf("the browser's console has: %s", message)
			}
		}
	})
	t.Cleanup(func() {
		stop()
		listening.Wait()
	})
	p.Resize(1280, 800)
	return p
}

func (p *Page) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	rig.Must(p.t, chromedp.Do(p.ctx, steps...))
}

// Eval returns the value of an expression, once any promise of it is kept.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	rig.Must(p.t, err)
	return value
}

// Open loads an address afresh, as a bookmark does.
func (p *Page) Open(address string) {
	p.t.Helper()
	p.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

// front is what a person can use: the dialog on top, or with none, the page.
const front = `([...document.querySelectorAll("dialog[open]")].pop() ?? document.body)`

// Text is all that can be read, and the labels of what is drawn, with single spaces.
func (p *Page) Text() string {
	p.t.Helper()
	const labels = `[...` + front + `.querySelectorAll("[aria-label]")].map((one) => one.ariaLabel).join(" | ")`
	return strings.Join(strings.Fields(Eval[string](p, front+`.innerText + " | " + `+labels)), " ")
}

// See waits until the page has all these phrases, and lacks those that begin with "!".
func (p *Page) See(phrases ...string) {
	p.t.Helper()
	rig.Eventually(p.t, func() error {
		text := p.Text()
		for _, phrase := range phrases {
			if phrase, unwanted := strings.CutPrefix(phrase, "!"); strings.Contains(text, phrase) == unwanted {
				return fmt.Errorf("the page having %q is %t: %s", phrase, unwanted, text)
			}
		}
		return nil
	})
}

// Click waits for the first link, button or field whose name begins so, and clicks its middle.
func (p *Page) Click(name string) {
	p.t.Helper()
	var at []float64
	rig.Eventually(p.t, func() error {
		at = Eval[[]float64](p, `(() => {
			const found = [...`+front+`.querySelectorAll("a, button, label")]
				.find((one) => (one.ariaLabel ?? one.textContent).startsWith(`+rig.JSON(name)+`));
			found?.scrollIntoView({block: "center", inline: "center"});
			const box = found?.getBoundingClientRect();
			return box ? [box.x + box.width / 2, box.y + box.height / 2] : [];
		})()`)
		if len(at) == 0 {
			return fmt.Errorf("nothing is called %q: %s", name, p.Text())
		}
		return nil
	})
	p.do(chromedp.MouseClickXY(at[0], at[1]))
}

// Type presses keys, which may be those of package kb, with any modifiers.
func (p *Page) Type(keys string, modifiers ...chromedp.Modifier) {
	p.t.Helper()
	p.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// Focused returns the name of what has the focus.
func (p *Page) Focused() string {
	p.t.Helper()
	return Eval[string](p, `((one) => one.ariaLabel || one.name || one.textContent)(document.activeElement)`)
}

// Resize sets the size of the window.
func (p *Page) Resize(width, height int64) {
	p.t.Helper()
	p.do(chromedp.EmulateViewport(width, height))
}

// Prefer sets the system's colours to light or dark.
func (p *Page) Prefer(scheme string) {
	p.t.Helper()
	features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
	rig.Must(p.t, err)
}

// Look checks that the view fits a phone and a desk, in light and dark. With -screenshots it keeps pictures.
func (p *Page) Look(name string) {
	p.t.Helper()
	for _, window := range []struct {
		scheme string
		width  int64
	}{{"dark", 390}, {"light", 1280}} {
		p.Resize(window.width, 800)
		p.Prefer(window.scheme)
		what := fmt.Sprintf("%s-%s-%d", name, window.scheme, window.width)
		rig.Equal(p.t, what+" being too wide", Eval[bool](p, "document.documentElement.scrollWidth > innerWidth"), false)
		red := Eval[int](p, `Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0])`)
		rig.Equal(p.t, what+" being dark", red < 128, window.scheme == "dark")
		if *screenshots != "" {
			picture, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
			rig.Must(p.t, err)
			rig.Must(p.t, os.WriteFile(filepath.Join(*screenshots, what+".png"), picture, 0o600))
		}
	}
}
