package delivery_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/delivery"
	"github.com/argofleet/argofleet/test/deliverytest"
)

// edit changes a fleet, of which live is one Application. It need not make sense, nor ever be mended.
type edit func(s *deliverytest.Script, live *argocd.Application)

// edits are what the simulation does not do, since none of its invariants would hold after them.
var edits = []edit{
	func(_ *deliverytest.Script, live *argocd.Application) { live.Labels[v1alpha1.LabelCluster] = "b" },
	func(_ *deliverytest.Script, live *argocd.Application) { live.Labels[v1alpha1.LabelRollout] = "9" },
	func(_ *deliverytest.Script, live *argocd.Application) {
		live.Finalizers = []string{argocd.FinalizerCascade}
	},
	func(_ *deliverytest.Script, live *argocd.Application) { live.Spec.Source.RepoURL = "https://git/other" },
	func(_ *deliverytest.Script, live *argocd.Application) {
		live.Status.Conditions = []argocd.Condition{{Type: "SharedResourceWarning", Message: live.Name}}
	},
	func(_ *deliverytest.Script, live *argocd.Application) {
		toggle(&live.ObjectMeta, v1alpha1.AnnotationHold)
	},
	func(s *deliverytest.Script, _ *argocd.Application) {
		toggle(&s.Workload.ObjectMeta, v1alpha1.AnnotationHold)
	},
	func(s *deliverytest.Script, live *argocd.Application) {
		deliverytest.Compare(live, s.Now, s.Ref, "Degraded")
	},
	func(s *deliverytest.Script, live *argocd.Application) { deliverytest.Remove(&s.State, live.Name) },
	func(s *deliverytest.Script, live *argocd.Application) {
		twin := live.DeepCopy()
		twin.Name += "-twin"
		deliverytest.Remove(&s.State, twin.Name)
		s.Applications = append(s.Applications, twin)
	},
	// The first cluster is the one that Argo CD runs in, so its Applications can have children.
	func(_ *deliverytest.Script, live *argocd.Application) {
		live.Status.Children = deliverytest.ChildrenNamed("child")
	},
	func(s *deliverytest.Script, _ *argocd.Application) {
		child := &s.Unowned[0].Status.Health
		child.Status = map[string]string{"Healthy": "Degraded", "Degraded": "Healthy"}[child.Status]
	},
	func(s *deliverytest.Script, _ *argocd.Application) {
		s.Clusters[2].Unreachable = !s.Clusters[2].Unreachable
	},
	func(s *deliverytest.Script, _ *argocd.Application) { s.Clusters[1].UID += "+" },
	func(s *deliverytest.Script, _ *argocd.Application) { s.Clusters[3].Labels["env"] += "x" },
	func(s *deliverytest.Script, _ *argocd.Application) {
		lacked := s.LacksProject("team")
		s.LacksProject = func(string) bool { return !lacked }
	},
	func(s *deliverytest.Script, _ *argocd.Application) { s.Change(fmt.Sprint(s.Now.Unix())) },
	func(s *deliverytest.Script, _ *argocd.Application) {
		s.Ref = deliverytest.Commit(int(s.Now.Unix() % 1000))
		for _, resolver := range s.Resolvers {
			s.LookUp(resolver, s.Now)
		}
	},
	func(s *deliverytest.Script, live *argocd.Application) {
		deliverytest.Compare(live, s.Now, s.Ref, "Healthy")
	},
	func(s *deliverytest.Script, _ *argocd.Application) { s.Now = s.Now.Add(time.Hour) },
	func(s *deliverytest.Script, _ *argocd.Application) {
		record := &s.Records[len(s.Records)-1]
		record.Progress = strings.Replace(record.Progress, `"runs":[0,`, `"runs":[1,`, 1)
	},
}

func toggle(object *metav1.ObjectMeta, annotation string) {
	if _, set := object.Annotations[annotation]; set {
		delete(object.Annotations, annotation)
	} else {
		metav1.SetMetaDataAnnotation(object, annotation, "true")
	}
}

func TestTheCacheChangesNoResultWhateverIsEdited(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 6))
			s := editedFleet(t, seed)
			for range 12 {
				if len(s.Applications) > 0 {
					edits[random.IntN(len(edits))](s, s.Applications[random.IntN(len(s.Applications))])
				}
				for range 1 + random.IntN(5) {
					s.Now = s.Now.Add(2 * time.Second)
					result := deliverytest.Next(t, s.State)
					// The cache also has to hold when what was planned is not written.
					deliverytest.CarryOut(t, &s.State, result, func() bool { return len(result.Rollouts.Create) > 0 || random.IntN(8) > 0 })
					s.Serve(&s.State, result)
					for _, live := range slices.DeleteFunc(slices.Clone(s.Applications), (*argocd.Application).Compared) {
						deliverytest.Compare(live, s.Now, s.Ref, "Healthy")
					}
				}
			}
		})
	}
}

// editedFleet is settled. The bits of the seed choose its spec.
func editedFleet(t *testing.T, seed uint64) *deliverytest.Script {
	s := deliverytest.NewScript(t, "a", "b", "c", "d")
	s.Clusters[0].Server, s.LacksProject = argocd.InClusterServer, func(string) bool { return false }
	s.AddUnowned("child")
	s.Spec.Apps[0].Source.Helm = &v1alpha1.HelmSource{Values: "env: ${cluster.labels.env}"}
	s.Spec.Rollout.PinRevisions = new(seed&1 == 0)
	if seed&2 == 0 {
		s.Spec.Rollout.Stages = []v1alpha1.Stage{deliverytest.StageOf("a", "b")}
	}
	if seed&4 == 0 {
		s.Spec.Apps[1].Project, s.Spec.Apps[1].ApplicationName = "team", "web-${cluster.name}"
	}
	s.Settle()
	if s.PassAnyhow(); deliverytest.CacheOf(t, &s.State).Work != (delivery.Work{}) {
		t.Fatal("some cluster does not rest")
	}
	if seed&2 == 0 {
		s.Spec.Rollout.Stages[0].Soak = &metav1.Duration{Duration: time.Minute}
		s.PassAnyhow()
	}
	return s
}
