package fleet

import "fmt"

// lag tells which targets lack a change that their app has had elsewhere.
type lag struct {
	history *History
	// changedBy holds, for each app, the newest rollout that has changed it on any cluster and is not undone.
	changedBy map[string]*Rollout
}

func newLag(history *History, placed []placedTarget) lag {
	l := lag{history, map[string]*Rollout{}}
	for i := range placed {
		app, label := placed[i].app, placed[i].placement.Label
		if known := l.changedBy[app]; known != nil && known.Number >= label {
			continue
		}
		if changed := history.Numbered(label); changed != nil && !changed.Undone() && !changed.TakenBack() {
			l.changedBy[app] = changed
		}
	}
	return l
}

// of goes by the rollout that a target has, which moves on even if it changes nothing there.
func (l lag) of(p *placedTarget) (behind string, leftBehind bool) {
	// A later rollout that keeps the change has been approved for it.
	last, has := l.history.Numbered(p.placement.Label), l.history.Numbered(p.placement.Rollout.Number())
	if last != nil && last.Undone() && (has == nil || has.Undone()) {
		return fmt.Sprintf("it still has %s, which was undone", last), true
	}
	newest := l.changedBy[p.app]
	if p.placement.Rollout == nil || newest == nil || p.placement.Rollout.Number() >= newest.Number {
		return "", false
	}
	switch stage := newest.Stage(p.stage); {
	case HasPassed(stage):
		return fmt.Sprintf("it lacks %s, which its stage has passed", newest), true
	case stage.Name != "" && stage.Changed == 0:
		return "", false
	default:
		return fmt.Sprintf("it has not got %s yet", newest), false
	}
}
