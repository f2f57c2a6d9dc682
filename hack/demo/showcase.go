package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"
)

// regions has the clusters that the showcase adds. All are prod's API server, each at an address of its own.
var regions = map[string]string{"eu-1": "eu", "eu-2": "eu", "us-1": "us", "us-2": "us"}

// showcase grows the fleet, and leaves a release in each state that the dashboard has something to say about.
func (s *story) showcase(ctx context.Context) error {
	fmt.Println("\n== Growing the fleet for the dashboard: four more clusters, and three releases on their way")
	metrics := httptest.NewServer(http.HandlerFunc(errorRate))
	context.AfterFunc(ctx, metrics.Close)
	if err := s.addClusters(ctx); err != nil {
		return err
	}
	var documents []string
	for _, team := range teams {
		var apps []string
		for _, app := range team.apps {
			apps = append(apps, fmt.Sprintf(teamApp, app, s.git.URL(team.name)))
			if err := s.release(ctx, team.name, app, "Add "+app, "1", "1"); err != nil {
				return err
			}
		}
		documents = append(documents, fmt.Sprintf(teamWorkload, team.name, strings.Join(apps, ", "), "", ""))
	}
	if err := s.applyAndWait(ctx, documents, "wapp/addons wapp/payments wapp/shop"); err != nil {
		return err
	}
	return s.releaseAll(ctx, metrics.URL)
}

func (s *story) addClusters(ctx context.Context) error {
	var documents []string
	token, err := s.prod.AdminToken(ctx, "provisioner")
	if err != nil {
		return err
	}
	for name, region := range regions {
		relay, err := s.prod.StartRelay(ctx)
		if err != nil {
			return err
		}
		kubeconfig := strings.Replace(string(s.prod.Kubeconfig(token)), s.prod.Server, relay.Server, 1)
		documents = append(documents, fmt.Sprintf(regionalCluster, name, region, kubeconfig))
	}
	return s.applyAndWait(ctx, documents, "managedclusters --all")
}

func (s *story) applyAndWait(ctx context.Context, documents []string, resources string) error {
	if _, err := s.management.Kubectl(ctx, strings.Join(documents, "\n---\n"), "-n", "argocd", "apply", "-f", "-"); err != nil {
		return err
	}
	return s.quietly(ctx, "wait "+resources+" --for=condition=Ready --timeout=6m")
}

// releaseAll sets the gates only now, so that the first installs did not have to pass them.
func (s *story) releaseAll(ctx context.Context, metrics string) error {
	for _, team := range teams {
		stages := fmt.Sprintf(teamStages, strings.ReplaceAll(team.canary, "METRICS", metrics), team.last)
		patch := []string{"-n", "argocd", "patch", "wapp", team.name, "--type=merge", "--patch", "spec: {rollout: {" + stages + "}}"}
		if _, err := s.management.Kubectl(ctx, "", patch...); err != nil {
			return err
		}
		if err := s.release(ctx, team.name, team.apps[0], team.change, "2", team.replicas); err != nil {
			return err
		}
		if err := s.quietly(ctx, "annotate wapp/"+team.name+" argofleet.io/refresh=2"); err != nil {
			return err
		}
	}
	for _, team := range teams {
		line := "wait wapp/" + team.name + " --timeout=3m --for=jsonpath={.status.stages[" + team.ends
		if err := s.quietly(ctx, line); err != nil {
			return err
		}
	}
	return nil
}

func (s *story) release(ctx context.Context, repository, app, message, version, replicas string) error {
	deployment := strings.NewReplacer("guestbook:1", app+":"+version, "guestbook", app, "replicas: 2", "replicas: "+replicas)
	_, err := s.git.CommitWithMessage(ctx, repository, message, map[string]string{app + "/deployment.yaml": deployment.Replace(guestbook)})
	return err
}

func (s *story) quietly(ctx context.Context, line string) error {
	_, err := s.management.Kubectl(ctx, "", strings.Fields("-n argocd "+line)...)
	return err
}

// errorRate stands in for Prometheus, since simulated pods have no metrics. The canary's is a little worse.
func errorRate(response http.ResponseWriter, request *http.Request) {
	rate := 0.002 + rand.Float64()/1000
	if strings.Contains(request.FormValue("query"), "canary") {
		rate += rand.Float64() / 300
	}
	response.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(response, `{"status": "success", "data": {"resultType": "scalar", "result": [%d, "%.4f"]}}`, time.Now().Unix(), rate)
}

// teams each have a repository and a WorkloadApp, and change their first app.
var teams = []struct {
	name string
	apps []string
	// canary and last are the gates of those stages.
	canary, last string
	// change is the commit's message, and ends completes the path in status that shows that it has got as far as it will.
	change, replicas, ends string
}{
	{
		name: "addons", apps: []string{"ingress", "dns"}, last: "approval: true",
		change: "Upgrade the ingress controller", replicas: "2", ends: "2].awaitsApproval}",
	},
	{
		name: "payments", apps: []string{"checkout"},
		change: "Scale checkout for the sale", replicas: "-3", ends: "0].phase}=Halted",
	},
	{
		name: "shop", apps: []string{"catalog", "web"}, last: "approval: true",
		canary: `soak: 45m, checks: [{name: errors, interval: 5s, max: "0.01", maxIncreasePercent: 20,
  prometheus: {url: "METRICS", query: 'error_rate{cluster="${cluster.name}"}'}}]`,
		change: "Cache prices for a minute", replicas: "1", ends: "0].phase}=Soaking",
	},
}

const regionalCluster = `{apiVersion: v1, kind: Secret, metadata: {name: %[1]s}, stringData: {kubeconfig: %[3]q}}
---
apiVersion: argofleet.io/v1alpha1
kind: ManagedCluster
metadata: {name: %[1]s, labels: {region: %[2]s}}
spec: {instanceRef: {name: main}, connection: {secretRef: {name: %[1]s}}}`

const teamStages = `stages: [{name: canary, clusters: {names: [canary]}, %s},
  {name: europe, clusters: {selector: {matchLabels: {region: eu}}}}, {name: everywhere, %s}]`

const teamWorkload = `apiVersion: argofleet.io/v1alpha1
kind: WorkloadApp
metadata: {name: %s}
spec: {instanceRef: {name: main}, clusters: {selector: {}}, apps: [%s], rollout: {` + teamStages + `}}`

const teamApp = `{name: %[1]s, namespace: "%[1]s-${cluster.name}", source: {repoURL: %[2]q, path: %[1]s}, syncPolicy: {retry: {limit: 0}}}`
