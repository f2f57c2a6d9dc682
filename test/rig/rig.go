// Package rig is what the tests of the running operator share: a lab with the
// operator in it, namespaces to work in, and ways to wait for what should happen.
package rig

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/argofleet/argofleet/hack/toolbox"
	"github.com/argofleet/argofleet/test/awsfake"
	"github.com/argofleet/argofleet/test/azurefake"
	"github.com/argofleet/argofleet/test/gcpfake"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/tokenreview"
)

// GKEName is the name under which Target takes Google's tokens.
const GKEName = "main-gke-cluster"

// trustedNamespaces is how many the operator is told to trust. Namespace hands them out.
const trustedNamespaces = 200

// EKSName is the name under which Target takes tokens signed for AWS.
const EKSName = "main-eks-cluster"

// AKSName is the name under which Target takes Azure's tokens.
const AKSName = "main-aks-cluster"

// Options configures a Rig.
type Options struct {
	// Nodes gives both clusters simulated nodes, so that their pods become Ready.
	Nodes bool
	// NoPods keeps both from making any.
	NoPods bool
	// Race runs the operator under the race detector, where it costs four times as much.
	Race bool
	// Target, if set, is another rig's, which saves starting one. It is for a test that neither breaks nor audits it.
	Target *Cluster
	// Measured leaves the operator's garbage collector as it is shipped.
	Measured bool
	// Bare leaves it to the test to install the operator, and to call StartOperator.
	Bare bool
	// Args are added to the operator's.
	Args []string
	// StubApplicationSets installs a tiny ApplicationSet CRD, which the operator then leaves alone. It has no schema,
	// and the real CRD is the greatest cost of a rig. Not for a test of Argo CD's CRDs.
	StubApplicationSets bool
}

// Rig is a management cluster that runs the operator under its shipped RBAC, a cluster to manage, and Git.
type Rig struct {
	Lab        *lab.Lab
	Management *Cluster
	Target     *Cluster
	Git        *lab.Git
	Operator   *lab.Operator
	// AWS is all of AWS that the operator can reach. To it, Target is the EKS cluster EKSName, once that is set.
	AWS *awsfake.Fake
	// Azure is the same for Azure, and AKSName.
	Azure *azurefake.Fake
	// Google is the same for Google, and GKEName.
	Google *gcpfake.Fake

	// webhook has the clouds review the tokens that Target does not know.
	webhook *httptest.Server
	// shared is true of a rig that outlives its tests.
	shared     bool
	measured   bool
	namespaces atomic.Int32
	passes     passes
}

// Main runs a package's tests on one shared rig.
func Main(m *testing.M, shared *Rig, options Options) {
	shared.shared = true
	err := shared.start(context.Background(), options)
	code := 1
	if err == nil {
		code = m.Run()
	}
	if err = errors.Join(err, shared.stop(err != nil || code != 0)); err != nil {
		fmt.Fprintln(os.Stderr, "FAIL:", err)
		code = 1
	}
	os.Exit(code)
}

// New starts a rig for one test, which may then stop the operator or break the cluster.
func New(t testing.TB, options Options) *Rig {
	t.Helper()
	r := &Rig{}
	t.Cleanup(func() {
		if err := r.stop(t.Failed()); err != nil {
			t.Error(err)
		}
	})
	Must(t, r.start(t.Context(), options))
	return r
}

// Start starts a rig that outlives the test which first needs it, until Close.
func Start(ctx context.Context, options Options) (*Rig, error) {
	r := &Rig{}
	if err := r.start(ctx, options); err != nil {
		return nil, errors.Join(err, r.stop(true))
	}
	return r, nil
}

// Close ends a rig from Start, with the checks that end every rig.
func (r *Rig) Close(keepLogs bool) error { return r.stop(keepLogs) }

func (r *Rig) start(ctx context.Context, options Options) (err error) {
	log.SetLogger(logr.Discard())
	if r.Lab, err = lab.New(ctx, lab.Options{Progress: os.Stderr}); err != nil {
		return err
	}
	r.AWS, r.Target, r.measured = awsfake.Start(), options.Target, options.Measured
	r.Google = gcpfake.Start()
	if r.Azure, err = azurefake.Start(r.Lab.Dir()); err != nil {
		return err
	}
	r.webhook = tokenreview.Start(map[tokenreview.Cloud]string{
		r.AWS:    EKSName,
		r.Azure:  AKSName,
		r.Google: GKEName,
	})
	starting, ctx := errgroup.WithContext(ctx)
	starting.Go(func() (err error) {
		if r.Management, err = r.startCluster(ctx, "management", lab.ClusterOptions{Nodes: options.Nodes, NoPods: options.NoPods}); err != nil {
			return err
		}
		if options.StubApplicationSets {
			if err := (&Namespace{Cluster: r.Management}).apply(ctx, ApplicationSetStub); err != nil {
				return err
			}
		}
		if options.Bare {
			return nil
		}
		return r.installOperator(ctx, options)
	})
	starting.Go(func() (err error) {
		if r.Git, err = r.Lab.StartGit(ctx); err != nil || r.Target != nil {
			return err
		}
		target := lab.ClusterOptions{Nodes: options.Nodes, NoPods: options.NoPods, TokenWebhook: r.webhook.URL}
		r.Target, err = r.startCluster(ctx, "target", target)
		return err
	})
	return starting.Wait()
}

func (r *Rig) installOperator(ctx context.Context, options Options) error {
	if err := r.Management.InstallOperator(ctx); err != nil {
		return err
	}
	trusted := []string{"argocd"}
	for i := range trustedNamespaces {
		trusted = append(trusted, fmt.Sprint("trusted-", i))
	}
	operator := lab.OperatorOptions{Args: append([]string{"--trusted-namespaces=" + strings.Join(trusted, ",")}, options.Args...)}
	if options.Race {
		operator.Binary = "manager-race"
	}
	return r.StartOperator(ctx, operator)
}

// StartOperator runs an installed operator. The binary is a file in bin, by default manager.
func (r *Rig) StartOperator(ctx context.Context, options lab.OperatorOptions) (err error) {
	if !r.measured {
		// The processor is what limits the tests.
		options.Env = append(options.Env, "GOGC=200")
	}
	if options.Binary, err = Program(cmp.Or(options.Binary, "manager")); err != nil {
		return err
	}
	options.Env = append(r.Azure.Env(), options.Env...)
	options.Args, options.Env = append([]string{"--log-level=debug"}, options.Args...), append(r.AWS.Env(), options.Env...)
	options.Env = append(r.Google.Env(), options.Env...)
	r.Operator, err = r.Management.StartOperator(ctx, options)
	return err
}

// Program returns the path of a file in bin.
func Program(name string) (string, error) {
	root, err := toolbox.Root()
	if err != nil {
		return "", err
	}
	path := filepath.Join(root, "bin", name)
	// Reading it lets go test's cache know that the results depend on it.
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("run these tests through make, which builds %s: %w", name, err)
	}
	return path, nil
}

// stop fails if the operator crashed, raced, logged a credential, or was refused anything by its own cluster.
func (r *Rig) stop(keepLogs bool) error {
	if r.Lab == nil {
		return nil
	}
	defer r.AWS.Close()
	defer r.Azure.Close()
	defer r.webhook.Close()
	defer r.Google.Close()
	var err error
	if r.Operator != nil {
		err = errors.Join(r.Operator.Stop(), r.CheckRBAC(), r.checkLog())
	}
	if keepLogs || err != nil {
		r.Lab.KeepFiles()
		fmt.Fprintln(os.Stderr, "The lab's logs are in", r.Lab.Dir())
	}
	return errors.Join(err, r.Lab.Close())
}

// credential matches signed tokens, the clouds' tokens and private keys.
var credential = regexp.MustCompile(`eyJ[\w-]+\.eyJ|k8s-aws-v1\.\w|entra\.[A-Z2-7]|ya29\.\w|PRIVATE KEY-----`)

func (r *Rig) checkLog() error {
	text, err := r.Operator.Log(0)
	if found := credential.FindString(text); found != "" {
		return fmt.Errorf("the operator logged a credential: %.16s", found)
	}
	return err
}

// CheckRBAC fails if its own cluster has refused the operator anything.
func (r *Rig) CheckRBAC() error {
	refused, err := r.Management.Forbidden()
	for _, request := range refused {
		if lab.IsOperator(request.User) && !r.Management.wasDeleted(request.Namespace) {
			err = errors.Join(err, fmt.Errorf("the operator's role is too narrow: %s", request))
		}
	}
	return err
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
