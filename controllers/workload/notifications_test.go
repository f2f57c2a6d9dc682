package workload

import (
	"context"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery/notify"
	"github.com/argofleet/argofleet/internal/kube/manifest"
)

// hidden is in each webhook's path, and in each reply.
const hidden = "T0-hunter2"

// serve starts a webhook, and returns what its Secret holds.
func serve(t *testing.T, handler http.HandlerFunc) map[string]string {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return map[string]string{"url": server.URL + "/" + hidden, "ca.crt": string(ca)}
}

func answering(code int, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		if len(header) > 0 {
			w.Header().Set(header[0], header[1])
		}
		http.Error(w, hidden, code)
	}
}

func (f *fixture) secret(name string, data map[string]string) {
	f.t.Helper()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string][]byte{}}
	for key, value := range data {
		secret.Data[key] = []byte(value)
	}
	f.create(secret)
}

// notifying has a rollout of web complete, with a CloudEvents webhook for each Secret.
func (f *fixture) notifying(secrets ...string) {
	f.t.Helper()
	f.Guard.AllowLoopback = true
	list := "{format: CloudEvents, secretRef: {name: " + strings.Join(secrets, "}}, {format: CloudEvents, secretRef: {name: ") + "}}"
	f.run(web+", rollout: {notify: ["+list+"]}", v1alpha1.ReasonProgressing, "")
	f.turnGreen()
}

// passUntil runs a pass now and at each wake. Each has to be Ready, whatever the webhooks do.
func (f *fixture) passUntil(done func(p *pass) bool) *pass {
	f.t.Helper()
	defer time.AfterFunc(time.Minute, f.queue.ShutDown).Stop()
	for {
		p := f.pass()
		equal(f.t, "the outcome", p.run(f.t.Context()).Reason, v1alpha1.ReasonSucceeded)
		if done(p) {
			return p
		}
		request, ended := f.queue.Get()
		if ended {
			f.t.Fatalf("no pass comes; the warnings are %v", p.workload.Status.Warnings)
		}
		f.queue.Done(request)
	}
}

func (f *fixture) owesNothing(*pass) bool {
	return !strings.Contains(f.records()[0].Annotations[v1alpha1.AnnotationProgress], "notices")
}

func TestANoticeOutlastsAMissingSecretAndARestart(t *testing.T) {
	f, bodies := newFixture(t), make(chan string, 10)
	f.notifying("hook")
	warned := f.passUntil(func(p *pass) bool { return len(p.workload.Status.Warnings) > 0 }).workload.Status
	equal(t, "the warning", warned.Warnings[0], v1alpha1.Blocked{
		Reason:  v1alpha1.ReasonNotificationFailed,
		Message: "cannot notify the CloudEvents webhook in key url of Secret hook: there is no Secret hook in namespace argocd; create it",
	})

	p := f.pass()
	f.Forget(p.key)
	p = f.pass()
	p.workload.Status = warned
	equal(t, "the outcome", p.run(t.Context()).Reason, v1alpha1.ReasonSucceeded)
	equal(t, "the warnings right after a restart", argocd.JSON(p.workload.Status.Warnings), argocd.JSON(warned.Warnings))

	data := serve(t, func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- r.Method + " " + r.URL.Path + " " + r.Header.Get("Content-Type") + " " + string(body)
	})
	data["url"] = "\ufeff" + data["url"] + "\r\n"
	f.secret("hook", data)
	f.notifications.Expire(p.key, notify.Destinations(p.workload.Spec.Rollout.Notify, "")[0].ID())
	equal(t, "the warnings once it is mended", len(f.passUntil(f.owesNothing).workload.Status.Warnings), 0)
	if len(bodies) != 1 {
		t.Fatalf("the webhook has %d messages", len(bodies))
	}
	if got := <-bodies; !strings.HasPrefix(got, "POST /"+hidden+" application/cloudevents+json {") || !strings.Contains(got, "rollout 1 is complete") {
		t.Errorf("the webhook has %s", got)
	}
}

func TestAWebhookThatHangsDelaysNoOther(t *testing.T) {
	f, called, answer := newFixture(t), make(chan struct{}, 10), make(chan struct{})
	f.secret("slow", serve(t, func(http.ResponseWriter, *http.Request) { called <- struct{}{}; <-answer }))
	f.secret("quick", serve(t, answering(http.StatusAccepted)))
	defer close(answer)
	f.notifying("slow", "quick")
	p := f.passUntil(func(p *pass) bool {
		slow := notify.Destinations(p.workload.Spec.Rollout.Notify, "")[0].ID()
		return strings.Contains(f.records()[0].Annotations[v1alpha1.AnnotationProgress], `"to":["`+slow+`"]`)
	})
	<-called
	equal(t, "the warnings", len(p.workload.Status.Warnings), 0)
}

// try runs a webhook's job once, for a notice.
func (f *fixture) try(secret string, round int) (failure string, wait time.Duration) {
	message := &notify.Message{Notice: notify.Notice{ID: "1"}, Workload: types.NamespacedName{Namespace: namespace}}
	to := notify.Destination{Format: v1alpha1.FormatCloudEvents, Secret: secret, Key: "url"}
	last, expires := f.notifyJob(to, message, func(context.Context) string { return "" }).Run(f.t.Context(), round)
	equal(f.t, "whether it counts as delivered", last.delivered == "1", last.failure == "")
	return last.failure, time.Until(expires)
}

func TestAFailureIsNamedWithoutTheAddressOrTheReply(t *testing.T) {
	good := serve(t, answering(http.StatusOK))
	with := func(key, value string) map[string]string { return manifest.Merge(good, map[string]string{key: value}) }
	hijacked := func(reply string) map[string]string {
		return serve(t, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			connection, _, _ := http.NewResponseController(w).Hijack()
			_, _ = io.WriteString(connection, reply)
			_ = connection.Close()
		})
	}
	for _, test := range []struct {
		want    string
		data    map[string]string
		guarded bool
	}{
		{want: "no such key", data: map[string]string{"address": good["url"]}},
		{want: "not a URL", data: with("url", "")},
		{want: "not a URL", data: with("url", good["url"]+"%zz")},
		{want: "not a URL", data: with("url", "https://127.0.0.1:"+hidden)},
		{want: "not a URL", data: with("url", good["url"]+"\n"+good["url"])},
		{want: "not a URL", data: with("url", strings.TrimPrefix(good["url"], "https://"))},
		{want: "NUL bytes", data: with("url", good["url"]+"\x00")},
		{want: "use https", data: with("url", strings.Replace(good["url"], "https", "http", 1))},
		{want: "--allow-loopback", data: good, guarded: true},
		{want: "holds no certificate", data: with("ca.crt", hidden)},
		{want: "not signed by a known CA", data: with("ca.crt", "")},
		{want: "closed the connection", data: hijacked("")},
		{want: "not HTTP", data: hijacked(hidden + "\r\n\r\n")},
		{want: "answered 302; redirects", data: serve(t, answering(http.StatusFound, "Location", good["url"]))},
		{want: "not HTTP", data: serve(t, answering(http.StatusFound, "Location", good["url"]+"%zz"))},
		{want: "answered 400; check that format", data: serve(t, answering(http.StatusBadRequest))},
		{want: "answered 404; check the address", data: serve(t, answering(http.StatusNotFound))},
		{want: "answered 503", data: serve(t, answering(http.StatusServiceUnavailable))},
	} {
		f := newFixture(t)
		f.Guard.AllowLoopback = !test.guarded
		f.secret("hook", test.data)
		if got, _ := f.try("hook", 0); !strings.Contains(got, test.want) || strings.Contains(got, hidden) || strings.Contains(got, "127.0.0.1") {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestOnlyASecretThatIsThereForThePurposeIsUsed(t *testing.T) {
	f := newFixture(t)
	f.Guard.AllowLoopback = true
	f.secret("argocd-notifications-secret", serve(t, func(http.ResponseWriter, *http.Request) { t.Error("the webhook was called") }))
	if got, _ := f.try("argocd-notifications-secret", 0); !strings.Contains(got, "Argo CD's own") {
		t.Errorf("got %q", got)
	}
}

func TestAWebhookThatFailsIsTriedEverMoreSlowly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		for round, seconds := range map[int]time.Duration{0: 1, 1: 2, 5: 32, 6: 60, 1000: 60} {
			_, wait := f.try("missing", round)
			equal(t, "the wait", wait, seconds*time.Second)
		}
		for header, seconds := range map[string]time.Duration{
			"30": 30, "": 0, "-1": 0, "soon": 0, "99999999999999999999": 3600,
			time.Now().Add(time.Minute).UTC().Format(http.TimeFormat): 60,
		} {
			equal(t, "Retry-After "+header, retryAfter(header), seconds*time.Second)
		}
	})
	f := newFixture(t)
	f.Guard.AllowLoopback = true
	f.secret("busy", serve(t, answering(http.StatusTooManyRequests, "Retry-After", "1800")))
	_, wait := f.try("busy", 0)
	equal(t, "the wait that it asks for", wait.Round(10*time.Minute), 30*time.Minute)
}

// roundTripper is a webhook that needs no network, and so no real time.
type roundTripper func(*http.Request) (*http.Response, error)

func (r roundTripper) RoundTrip(request *http.Request) (*http.Response, error) { return r(request) }

func TestSlackGetsOneMessageASecondAtEachAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shared turns
		start, calls := time.Now(), make(chan string, 4)
		client := &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
			calls <- r.URL.Path + " " + time.Since(start).String()
			return &http.Response{StatusCode: http.StatusOK, Body: http.NoBody}, nil
		})}
		for _, path := range []string{"/a", "/a", "/a", "/b"} {
			go func() {
				_, err := (&webhook{v1alpha1.FormatSlack, "https://slack.invalid" + path, client}).send(t.Context(), &shared, &notify.Message{})
				equal(t, "the error", err, nil)
			}()
			synctest.Wait()
		}
		for _, want := range []string{"/a 0s", "/b 0s", "/a 1s", "/a 2s"} {
			equal(t, "the next call", <-calls, want)
		}
	})
}

func TestACommitIsLookedUpThroughTheSourceThatHasItsRepository(t *testing.T) {
	applications := *parse[[]*argocd.Application](t, `[{metadata: {name: other}, spec: {source: {repoURL: elsewhere}}},
  {metadata: {name: both}, spec: {sources: [{repoURL: charts, chart: web}, {repoURL: git, ref: values}]}}]`)
	through, source := findRepository("git", nil, applications)
	equal(t, "the Application", through.Name, "both")
	equal(t, "the source", source, 1)
	through, _ = findRepository("gone", applications)
	equal(t, "the Application of a repository that none has", through, nil)
}
