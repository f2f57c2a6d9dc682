// Package faults runs the operator through the life of a fleet while things go wrong, and compares each
// step's end with that of a run in which nothing did. make test runs a seeded part; make faults runs all.
package faults

import (
	"flag"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

var (
	everything = flag.Bool("all", false, "Inject every fault, and not only a seeded sample.")
	seed       = flag.Uint64("seed", 1, "Chooses the faults and the sequences.")
	only       = flag.String("steps", "", "Inject faults only into the steps whose names match this.")
	manager    = flag.String("manager", "manager", "The operator's file in bin.")
)

const (
	homeName   = "argocd"
	userPrefix = "argofleet"
)

func random() *rand.Rand { return rand.New(rand.NewPCG(*seed, 0)) }

// world is a rig whose operator reaches both clusters through proxies.
type world struct {
	*rig.Rig
	// second is the management cluster as one to manage, which is another than the target.
	own, target, second *lab.Proxy
}

func newWorld(t *testing.T) *world {
	w := &world{Rig: rig.New(t, rig.Options{Bare: true, Nodes: true, StubApplicationSets: true})}
	var err error
	w.own, err = w.Management.StartProxy(t.Context())
	rig.Must(t, err)
	w.target, err = w.Target.StartProxy(t.Context())
	rig.Must(t, err)
	w.second, err = w.Management.StartProxy(t.Context())
	rig.Must(t, err)
	rig.Must(t, w.Management.InstallOperator(t.Context()))
	w.startOperator(t)
	w.Management.In(t, homeName).Create()
	return w
}

func (w *world) startOperator(t *testing.T, args ...string) {
	rig.Must(t, w.StartOperator(t.Context(), lab.OperatorOptions{Binary: *manager, Server: w.own.Server, Args: append(args, "--trusted-namespaces="+homeName)}))
}

// intercept gives the operator's requests to both clusters to one function, or to none. Argo CD's pass untouched.
func (l *life) intercept(with lab.Interceptor) {
	l.own.Intercept(with)
	for _, proxy := range []*lab.Proxy{l.target, l.second} {
		proxy.Intercept(func(response http.ResponseWriter, request *http.Request, server http.Handler) {
			switch {
			case !strings.HasPrefix(request.UserAgent(), userPrefix):
				server.ServeHTTP(response, request)
			case with == nil:
				l.checkingRevocations(server).ServeHTTP(response, request)
			default:
				with(response, request, l.checkingRevocations(server))
			}
		})
	}
}

func isWrite(request *http.Request) bool {
	return request.Method != http.MethodGet && !request.URL.Query().Has("dryRun") &&
		!strings.HasSuffix(request.URL.Path, "reviews") && !strings.Contains(request.URL.Path, "/leases")
}
