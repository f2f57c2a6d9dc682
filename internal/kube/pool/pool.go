// Package pool runs slow work in the background, so that no pass has to wait for it.
//
// A pass asks for a job, and gets the job's last result at once. When the result changes, the pool wakes
// the resource, and the next pass finds it. Results are only in memory, so a pass must cope with having none.
//
// It imports nothing of ours.
package pool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// Job is some slow work for one resource.
type Job[Input, Result any] struct {
	// Key tells one of a resource's jobs from its others.
	Key string
	// Input is what the result depends on besides the key, such as a credential. Asking with another input
	// cancels the job, drops its result and starts anew.
	Input Input
	// Run does the work once. The first round is 0. It returns when the result is out of date, or the zero
	// time if it never is. A failure is a result like any other. Once ctx has ended nobody wants the result,
	// but the run counts towards the pool's Limit until it returns.
	Run func(ctx context.Context, round int) (result Result, expires time.Time)
	// Repeat runs the job again by itself each time that its result expires. Without it, the pool wakes the
	// resource instead and waits to be asked again, so that nothing goes on for one that is suspended.
	Repeat bool
}

// Pool holds one controller's jobs of one type. Give it to that controller with WatchesRawSource.
// The zero value is ready for that, and its methods are safe for concurrent use.
type Pool[Input, Result any] struct {
	// Limit is how many jobs may run at once. With none, a job that hangs delays no other.
	Limit int64
	// QuietIfZero wakes no resource for a first result that is the zero value.
	QuietIfZero bool

	mutex sync.Mutex
	tasks map[types.NamespacedName]map[string]*task[Input, Result]

	// Start sets these. All jobs end with ctx.
	ctx     context.Context
	queue   workqueue.TypedInterface[reconcile.Request]
	running *semaphore.Weighted
}

// task is a job that has been asked for. The pool's mutex guards round and the fields after it.
type task[Input, Result any] struct {
	resource reconcile.Request
	input    Input
	ctx      context.Context
	cancel   context.CancelFunc
	// expire cuts the wait for the next round short.
	expire chan struct{}
	// answered is closed once there is a result.
	answered chan struct{}

	// round counts the runs that have ended.
	round  int
	result Result
	// active is true while a goroutine serves the task, and for good once its result never expires.
	active bool
	// awaited is true while a pass waits for the result, and so need not be woken.
	awaited bool
}

// Start makes the pool a controller's source of events. The controller calls it before its first pass.
func (p *Pool[I, R]) Start(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.queue != nil {
		return errors.New("a pool serves one controller")
	}
	p.ctx, p.queue, p.tasks = ctx, queue, map[types.NamespacedName]map[string]*task[I, R]{}
	p.running = semaphore.NewWeighted(cmp.Or(p.Limit, math.MaxInt64))
	return nil
}

// String names the source in the controller's log, which would otherwise print the inputs.
func (*Pool[I, R]) String() string { return fmt.Sprintf("background jobs for %T", *new(R)) }

// Ask returns at once with the job's last result, which is the zero value until it has one.
// It starts the job if that is new or has expired.
func (p *Pool[I, R]) Ask(resource types.NamespacedName, job Job[I, R]) R {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.ensure(resource, job).result
}

// Await is Ask for a job that is usually quick: it waits for a first result until ctx ends.
// The job goes on after that, and then wakes the resource as any other does.
func (p *Pool[I, R]) Await(ctx context.Context, resource types.NamespacedName, job Job[I, R]) (result R, done bool) {
	p.mutex.Lock()
	t := p.ensure(resource, job)
	t.awaited = true
	p.mutex.Unlock()
	select {
	case <-t.answered:
	case <-ctx.Done():
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	t.awaited = false
	return t.result, t.round > 0
}

// Results returns, by key, the last result of each of a resource's jobs that has one. It starts nothing.
func (p *Pool[I, R]) Results(resource types.NamespacedName) map[string]R {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	results := map[string]R{}
	for key, t := range p.tasks[resource] {
		if t.round > 0 {
			results[key] = t.result
		}
	}
	return results
}

// Expire has a result expire now instead of later. Many calls during one round count as one.
func (p *Pool[I, R]) Expire(resource types.NamespacedName, key string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if t := p.tasks[resource][key]; t != nil && len(t.expire) == 0 {
		t.expire <- struct{}{}
	}
}

// Cancel ends one job, and drops its input and its result from memory.
func (p *Pool[I, R]) Cancel(resource types.NamespacedName, key string) {
	p.cancelIf(resource, func(other string) bool { return other == key })
}

// CancelAll cancels all of a resource's jobs, but for those with the given keys.
func (p *Pool[I, R]) CancelAll(resource types.NamespacedName, except ...string) {
	p.cancelIf(resource, func(key string) bool { return !slices.Contains(except, key) })
}

func (p *Pool[I, R]) cancelIf(resource types.NamespacedName, unwanted func(key string) bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for key, t := range p.tasks[resource] {
		if unwanted(key) {
			t.cancel()
			delete(p.tasks[resource], key)
		}
	}
	if len(p.tasks[resource]) == 0 {
		delete(p.tasks, resource)
	}
}

// ensure returns a job's task, which it makes or resumes as needed. The caller holds the mutex.
func (p *Pool[I, R]) ensure(resource types.NamespacedName, job Job[I, R]) *task[I, R] {
	if p.tasks[resource] == nil {
		p.tasks[resource] = map[string]*task[I, R]{}
	}
	t := p.tasks[resource][job.Key]
	if t != nil && !reflect.DeepEqual(t.input, job.Input) {
		t.cancel()
		t = nil
	}
	if t == nil {
		t = &task[I, R]{
			resource: reconcile.Request{NamespacedName: resource}, input: job.Input,
			expire: make(chan struct{}, 1), answered: make(chan struct{}),
		}
		t.ctx, t.cancel = context.WithCancel(p.ctx)
		p.tasks[resource][job.Key] = t
	}
	if !t.active {
		t.active = true
		go p.serve(t, job)
	}
	return t
}

// serve is a task's only goroutine, and the only writer of its round, which it may therefore read without
// the mutex. It waits for room before each run, so a job that is cancelled meanwhile is never run.
func (p *Pool[I, R]) serve(t *task[I, R], job Job[I, R]) {
	for p.running.Acquire(t.ctx, 1) == nil {
		result, expires := job.Run(t.ctx, t.round)
		p.running.Release(1)
		if t.ctx.Err() != nil {
			return // What it returned may only say that it was cancelled.
		}
		p.record(t, result)
		if expires.IsZero() {
			return
		}
		select {
		case <-time.After(time.Until(expires)):
		case <-t.expire:
		case <-t.ctx.Done():
			return
		}
		if !job.Repeat {
			p.mutex.Lock()
			t.active = false
			p.mutex.Unlock()
			p.queue.Add(t.resource)
			return
		}
	}
}

// record keeps a result, and wakes the resource only for news, so that a steady result causes no pass.
func (p *Pool[I, R]) record(t *task[I, R], result R) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	news := (t.round == 0 && !p.QuietIfZero) || !reflect.DeepEqual(result, t.result)
	if t.round == 0 {
		close(t.answered)
	}
	t.result, t.round = result, t.round+1
	if news && !t.awaited {
		p.queue.Add(t.resource)
	}
}
