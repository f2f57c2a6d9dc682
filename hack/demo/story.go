package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/argofleet/argofleet/hack/toolbox"
	"github.com/argofleet/argofleet/test/lab"
)

// story is the demo's steps, and what they have started.
type story struct {
	lab        *lab.Lab
	management *lab.Cluster
	prod       *lab.Cluster
	git        *lab.Git
	argoCD     *lab.ArgoCD

	// good and bad are commits.
	good, bad string
	// healthy is when the workload first was.
	healthy time.Time
}

func (s *story) tell(ctx context.Context) error {
	for i, step := range []struct {
		title string
		run   func(context.Context) error
	}{
		{"Start two clusters and a Git server", s.startClusters},
		{"Install argofleet in the management cluster", s.installOperator},
		{"An ArgoCDInstance installs Argo CD", s.installArgoCD},
		{"Describe a cluster that has no connection Secret yet, and what it should run", s.describeFleet},
		{"The connection Secret appears, as Crossplane would write it", s.connect},
		{"Argo CD syncs the workload to the new cluster", s.awaitWorkload},
		{"Put a canary before prod: the management cluster itself", s.addCanary},
		{"A bad commit stops at the canary", s.pushBadCommit},
		{"Undo it", s.undo},
	} {
		fmt.Printf("\n== %d. %s\n", i+1, step.title)
		if err := step.run(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *story) startClusters(ctx context.Context) error {
	starting, ctx := errgroup.WithContext(ctx)
	starting.Go(func() (err error) {
		s.management, err = s.lab.StartCluster(ctx, "management", lab.ClusterOptions{Nodes: true})
		return err
	})
	starting.Go(func() (err error) {
		s.prod, err = s.lab.StartCluster(ctx, "prod", lab.ClusterOptions{Nodes: true})
		return err
	})
	starting.Go(func() (err error) {
		if s.git, err = s.lab.StartGit(ctx); err == nil {
			s.good, err = s.git.Commit(ctx, "apps", map[string]string{"guestbook/deployment.yaml": guestbook})
		}
		return err
	})
	if err := starting.Wait(); err != nil {
		return err
	}
	fmt.Printf("management is at %s, prod at %s, Git at %s.\n", s.management.Server, s.prod.Server, s.git.URL("apps"))
	fmt.Println("The API servers are real. Pods are simulated, so the operator and Argo CD run as local processes.")
	return nil
}

func (s *story) installOperator(ctx context.Context) error {
	prompt(s.management, "apply -k config/default")
	if err := s.management.InstallOperator(ctx); err != nil {
		return err
	}
	if _, err := s.management.StartOperator(ctx, lab.OperatorOptions{}); err != nil {
		return err
	}
	return show(ctx, s.management, "api-resources --api-group=argofleet.io", "create namespace argocd")
}

func (s *story) installArgoCD(ctx context.Context) (err error) {
	if err := apply(ctx, s.management, fmt.Sprintf(instance, lab.ArgoCDVersion())); err != nil {
		return err
	}
	if err := show(ctx, s.management, "-n argocd wait argocdinstance/main --for=condition=Ready --timeout=3m"); err != nil {
		return err
	}
	if s.argoCD, err = s.management.StartArgoCD(ctx, "argocd"); err != nil {
		return err
	}
	return show(ctx, s.management, "-n argocd get argocdinstances", "-n argocd get pods")
}

func (s *story) describeFleet(ctx context.Context) error {
	if err := apply(ctx, s.management, fmt.Sprintf(fleet, s.git.URL("apps"))); err != nil {
		return err
	}
	return show(ctx, s.management,
		"-n argocd wait managedcluster/prod --for=condition=SourceValid=False --timeout=1m",
		"-n argocd get managedclusters")
}

func (s *story) connect(ctx context.Context) error {
	token, err := s.prod.AdminToken(ctx, "provisioner")
	if err != nil {
		return err
	}
	const create = "-n argocd create secret generic crossplane-prod-cluster-connection --type=connection.crossplane.io/v1alpha1 --from-file=kubeconfig=/dev/stdin"
	prompt(s.management, create+" < prod.kubeconfig")
	if err := kubectl(ctx, s.management, string(s.prod.Kubeconfig(token)), create); err != nil {
		return err
	}
	err = show(ctx, s.management,
		"-n argocd wait managedcluster/prod --for=condition=Ready --timeout=2m",
		"-n argocd get secrets -l argocd.argoproj.io/secret-type=cluster,env=prod")
	if err != nil {
		return err
	}
	return show(ctx, s.prod, "-n kube-system get serviceaccount argocd-manager")
}

func (s *story) awaitWorkload(ctx context.Context) error {
	err := show(ctx, s.management,
		"-n argocd wait workloadapp/platform --for=condition=Ready --timeout=5m",
		"-n argocd get argofleet",
		"-n argocd get applications")
	if err != nil {
		return err
	}
	s.healthy = time.Now()
	// The demo's verdict does not rest on the operator's word alone.
	return show(ctx, s.prod, "-n guestbook wait deployment/guestbook --for=condition=Available --timeout=10s", "-n guestbook get pods")
}

// stay says how to look around, and serves the dashboard until the context ends.
func (s *story) stay(ctx context.Context) error {
	tools, err := toolbox.Ensure(ctx, nil, "kubectl")
	if err != nil {
		return err
	}
	plugins, err := pluginFolder()
	if err != nil {
		return err
	}
	fmt.Printf(access, tools["kubectl"], plugins, s.management.KubeconfigPath, s.prod.KubeconfigPath,
		s.argoCD.CLI, s.argoCD.URL[len("https://"):], s.lab.Dir())
	return s.plugin(ctx, 0, "dashboard --open=false --allow-loopback")
}
