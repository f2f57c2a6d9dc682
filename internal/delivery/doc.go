// Package delivery decides what a WorkloadApp needs next. A State goes into Next and a Result comes out, which
// controllers/workload carries out. Next is short, and is the place to start reading. It takes these steps:
//
//  1. Observe. render makes each app's Application for each cluster, converge finds the one that exists, and health
//     says how that is doing. An app on a cluster is called a target.
//  2. Resolve. source has Argo CD look up each branch, tag or range of versions, and list the folders of appsFrom.
//  3. Decide and record. rollout acts on people's decisions, and records any change as a new, numbered rollout.
//  4. Advance. rollout gives each stage the newest rollout that its gates admit. Those are in gate,
//     and check says what is to be measured for them.
//  5. Converge. converge brings each cluster to its stage's rollout, in the order of dependsOn. adoption says what an
//     Application that exists already keeps, and prune removes those that are no longer called for.
//
// Every step adds its writes and its reports to one plan.Plan. No pass waits for anything: it asks for another pass
// at some time, or a watch brings one. So a commit reaches production over many passes, each of which starts again
// from what is stored. migrate makes rollouts of what the first storage format left.
//
// A Cache lets a pass skip the clusters that nothing has happened to. It changes no Result.
//
// It and its packages may import api, argocd, diagnose and the pure parts of kube. They do no I/O, and read no clock.
package delivery
