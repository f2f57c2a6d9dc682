package workload

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/apply"
	"github.com/argofleet/argofleet/internal/home"
	"github.com/argofleet/argofleet/internal/manifest"
	"github.com/argofleet/argofleet/internal/rollout"
	"github.com/argofleet/argofleet/internal/status"
)

// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=get;list;create;delete

// A rollout's state is in ControllerRevisions, whose data cannot change. Each
// ledger has the next number, and each spec is named after its digest.
const (
	ledgerInfix = "-ledger-"
	specInfix   = "-spec-"
)

// record is the data of a ControllerRevision. It has one of its fields.
type record struct {
	Ledger *rollout.Ledger `json:"ledger,omitempty"`
	Apps   []v1alpha1.App  `json:"apps,omitempty"`
}

// shelf is what is stored for one WorkloadApp.
type shelf struct {
	objects []metav1.PartialObjectMetadata
	// number is that of the newest ledger.
	number int64
	ledger rollout.Ledger
	specs  map[string][]v1alpha1.App
}

// records saves reading a ControllerRevision's data twice. What it hands out is read-only.
type records struct {
	// known holds a map[types.UID]*record for each WorkloadApp.
	known sync.Map
}

func (r *records) of(workload types.NamespacedName) map[types.UID]*record {
	value, _ := r.known.Load(workload)
	known, _ := value.(map[types.UID]*record)
	return known
}

func (r *records) forget(workload types.NamespacedName) { r.known.Delete(workload) }

// read lists live, since a stale ledger could take a stage back.
func (r *records) read(ctx context.Context, where *home.Home, workload types.NamespacedName) (shelf, error) {
	list, prefix := manifest.StubList(manifest.ControllerRevision), rollout.ProjectName(workload)
	if err := where.Live.List(ctx, list, client.InNamespace(where.Namespace), client.MatchingLabels(manifest.WorkloadOwner.Labels(workload))); err != nil {
		return shelf{}, fmt.Errorf("listing ControllerRevisions: %w", err)
	}
	stored := shelf{objects: list.Items, specs: map[string][]v1alpha1.App{}}
	for _, object := range list.Items {
		if number, err := strconv.ParseInt(strings.TrimPrefix(object.Name, prefix+ledgerInfix), 10, 64); err == nil {
			stored.number = max(stored.number, number)
		}
	}
	known, current := r.of(workload), map[types.UID]*record{}
	for _, object := range list.Items {
		digest, isSpec := strings.CutPrefix(object.Name, prefix+specInfix)
		if !isSpec && object.Name != ledgerName(workload, stored.number) {
			continue
		}
		data := known[object.UID]
		if data == nil {
			var err error
			if data, err = fetch(ctx, where, manifest.Key(&object)); err != nil {
				return shelf{}, err
			}
		}
		if current[object.UID] = data; isSpec {
			stored.specs[digest] = data.Apps
		} else if data.Ledger != nil {
			stored.ledger = *data.Ledger
		}
	}
	r.known.Store(workload, current)
	return stored, nil
}

func fetch(ctx context.Context, where *home.Home, key types.NamespacedName) (*record, error) {
	var revision appsv1.ControllerRevision
	if err := where.Live.Get(ctx, key, &revision); apierrors.IsNotFound(err) {
		return nil, status.Undecided("retrying after a concurrent change").RecheckAfter(raceDelay)
	} else if err != nil {
		return nil, fmt.Errorf("reading ControllerRevision %s: %w", key.Name, err)
	}
	data := &record{}
	if err := json.Unmarshal(revision.Data.Raw, data); err != nil {
		log.FromContext(ctx).Error(err, "a rollout's record cannot be read, and counts as lost", "ControllerRevision", key.Name)
		return &record{}, nil
	}
	return data, nil
}

func ledgerName(workload types.NamespacedName, number int64) string {
	return fmt.Sprint(rollout.ProjectName(workload), ledgerInfix, number)
}

// store writes the current spec if the ledger needs it, and then the ledger if it has changed.
func (p *pass) store(ctx context.Context, changed *rollout.Ledger) error {
	key, apps := manifest.Key(p.workload), p.workload.Spec.Apps
	if changed != nil {
		p.stored.ledger = *changed
	}
	digest := rollout.SpecDigest(apps)
	if _, have := p.stored.specs[digest]; !have && p.stored.ledger.Specs().Has(digest) {
		if err := p.storeRecord(ctx, rollout.ProjectName(key)+specInfix+digest, p.workload.Generation, &record{Apps: apps}); err != nil {
			return err
		}
	}
	if changed == nil {
		return nil
	}
	p.stored.number++
	return p.storeRecord(ctx, ledgerName(key, p.stored.number), p.stored.number, &record{Ledger: changed})
}

func (p *pass) storeRecord(ctx context.Context, name string, number int64, data *record) (err error) {
	key := manifest.Key(p.workload)
	revision := &appsv1.ControllerRevision{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.home.Namespace, Name: name, Labels: manifest.WorkloadOwner.Labels(key)},
		Revision:   number,
	}
	if revision.Data.Raw, err = json.Marshal(data); err != nil {
		return err
	}
	err = p.home.Live.Create(ctx, revision, client.FieldOwner(manifest.WorkloadOwner.FieldManager))
	if apierrors.IsAlreadyExists(err) {
		return status.Failed(v1alpha1.ReasonConflict, "ControllerRevision %s is in the way; if this lasts, its labels were removed, and it can be deleted", name)
	} else if err != nil {
		return fmt.Errorf("storing the rollout's state in ControllerRevision %s: %w", name, err)
	}
	p.records.known.Store(key, manifest.Merge(p.records.of(key), map[types.UID]*record{revision.UID: data}))
	return nil
}

// tidy deletes the records that the newest ledger has replaced, or does not need.
func (p *pass) tidy(ctx context.Context) error {
	key, needed := manifest.Key(p.workload), p.stored.ledger.Specs()
	return apply.Each(p.stored.objects, func(object metav1.PartialObjectMetadata) error {
		if object.Name == ledgerName(key, p.stored.number) || needed.Has(strings.TrimPrefix(object.Name, rollout.ProjectName(key)+specInfix)) {
			return nil
		}
		err := p.home.Live.Delete(ctx, manifest.Stub(manifest.ControllerRevision, object.Namespace, object.Name), client.Preconditions{UID: &object.UID})
		if client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting ControllerRevision %s: %w", object.Name, err)
		}
		return nil
	})
}
