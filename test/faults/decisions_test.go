package faults

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/kube/manifest"
	"github.com/argofleet/argofleet/test/lab"
	"github.com/argofleet/argofleet/test/rig"
)

// decisions ends each step with all that the canary and prod have ever run, and with the records.
func (f *fleet) decisions() []step {
	canary := f.Target.In(f, "canary")
	ends := func(onCanary, onProd, records string) func() {
		return func() { f.awaitState(onCanary, onProd, records) }
	}
	const second = "1 Complete, 2 Complete Approve"
	return []step{
		{"record a commit", func() {
			f.home.Patch(rig.WorkloadKind, "platform", "spec: {rollout: {"+stages(true)+"}}")
			f.release("2")
		}, func() { f.awaitPassed(2, "canary"); f.awaitState("1 2", "1", "1 Complete, 2 Waiting") }},
		{"approve", func() { f.decide(v1alpha1.ActionApprove, 2, "prod") }, ends("1 2", "1 2", second)},
		{"halt", func() {
			canary.Apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: lock}, immutable: true, data: {by: someone}}")
			f.release("3")
		}, ends("1 2", "1 2", second+", 3 Halted")},
		{"retry", func() {
			canary.Delete(manifest.ConfigMap, "lock")
			f.decide(v1alpha1.ActionRetry, 3, "")
		}, func() { f.awaitPassed(3, "canary"); f.awaitState("1 2 3", "1 2", second+", 3 Waiting Retry") }},
		{"promote", func() { f.decide(v1alpha1.ActionPromote, 3, "prod") }, ends("1 2 3", "1 2 3", second+", 3 Complete Retry Promote")},
		{"undo", func() { f.decide(v1alpha1.ActionUndo, 3, "") }, func() {
			f.awaitState("1 2 3 2", "1 2 3 2", second+", 3 Undone Retry Promote Undo")
			f.awaitSettled()
		}},
	}
}

func stages(approval bool) string {
	return fmt.Sprintf("stages: [{name: canary, clusters: {names: [canary]}}, {name: prod, approval: %t}]", approval)
}

// push commits a version of web. Version 3 first writes the ConfigMap lock, and so fails where that is immutable.
func (f *fleet) push(version string) {
	files := map[string]string{
		"web/web.yaml":  fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: web}, data: {version: %q}}", version),
		"web/lock.yaml": "",
	}
	if version == "3" {
		files["web/lock.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: lock, annotations: {argocd.argoproj.io/sync-wave: '-1'}}, data: {by: web}}"
	}
	_, err := f.Git.Commit(f.Context(), "inherited", files)
	rig.Must(f, err)
}

func (f *fleet) release(version string) {
	f.push(version)
	f.annotate(rig.WorkloadKind, "platform", v1alpha1.AnnotationRefresh, version)
}

func (f *fleet) decide(action v1alpha1.DecisionAction, number int64, stage string) {
	decision := &v1alpha1.RolloutDecision{Spec: v1alpha1.RolloutDecisionSpec{Rollout: f.record(number).Name, Action: action, Stage: stage, By: lab.AdminUser}}
	decision.Namespace, decision.Name = homeName, strings.ToLower(string(action))
	rig.Must(f, f.Management.Client.Create(f.Context(), decision))
	rig.Becomes(f, "the answer to "+decision.Name, "True", func() string {
		answers := rig.Find[v1alpha1.RolloutDecision](f.home, decision.Name).Status.Conditions
		if len(answers) == 0 {
			return ""
		}
		if answers[0].Status != "True" {
			f.Fatalf("%s was refused: %s", action, answers[0].Message)
		}
		return string(answers[0].Status)
	})
}

func (f *fleet) awaitState(onCanary, onProd, records string) {
	f.Helper()
	f.awaitRecords(records)
	f.canary.Await(f, "the canary", onCanary)
	f.prod.Await(f, "prod", onProd)
}

// awaitSettled is for after an Undo, when the WorkloadApp is not Ready though all its Applications are.
func (f *fleet) awaitSettled() {
	f.home.AwaitNotReady(rig.WorkloadKind, "platform", v1alpha1.ReasonUndone)
	rig.Becomes(f, "the stages", "[Proven Proven]", func() string {
		var phases []string
		for _, stage := range rig.Find[v1alpha1.WorkloadApp](f.home, "platform").Status.Stages {
			phases = append(phases, string(stage.Phase))
		}
		return fmt.Sprint(phases)
	})
}

func (f *fleet) awaitPassed(number int64, stage string) {
	rig.Becomes(f, fmt.Sprint(stage, " having passed rollout ", number), true, func() bool {
		return slices.ContainsFunc(f.record(number).Status.Stages, func(found v1alpha1.RolloutStageStatus) bool {
			return found.Name == stage && found.Phase == v1alpha1.RolloutStagePassed
		})
	})
}

func (l *life) records() []v1alpha1.WorkloadRollout {
	var list v1alpha1.WorkloadRolloutList
	rig.Must(l, l.Management.Client.List(l.Context(), &list, client.InNamespace(homeName)))
	slices.SortFunc(list.Items, func(a, b v1alpha1.WorkloadRollout) int { return cmp.Compare(a.Spec.Number, b.Spec.Number) })
	return list.Items
}

// record returns a blank one if there is none.
func (l *life) record(number int64) v1alpha1.WorkloadRollout {
	for _, record := range l.records() {
		if record.Spec.Number == number {
			return record
		}
	}
	return v1alpha1.WorkloadRollout{}
}

// awaitRecords takes each one's number, phase and decisions, so that none of these can be made twice or lost.
func (l *life) awaitRecords(want string) {
	l.Helper()
	rig.Becomes(l, "the list of records", want, func() string {
		var all []string
		for _, record := range l.records() {
			text := fmt.Sprint(record.Spec.Number, " ", record.Status.Phase)
			for _, decision := range record.Status.Decisions {
				text += " " + string(decision.Action)
			}
			all = append(all, text)
		}
		return strings.Join(all, ", ")
	})
}
