package notify

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"k8s.io/apimachinery/pkg/types"

	"github.com/argofleet/argofleet/api/v1alpha1"
	"github.com/argofleet/argofleet/internal/argocd"
	"github.com/argofleet/argofleet/internal/kube/names"
)

const (
	// MaxText bounds each text of a notice, so that a message is within every service's limit however it is escaped.
	MaxText    = 560
	maxSubject = 200
)

// Message is a notice as it is sent.
type Message struct {
	Notice
	Workload types.NamespacedName
	// CommitMessage is empty if Argo CD could not tell it.
	CommitMessage string
}

// fact is one line of a message. Its value is not ours.
type fact struct{ name, value string }

// step is a command to run next. It holds only numbers and the names of Kubernetes objects and stages.
type step struct {
	Purpose string `json:"purpose"`
	Command string `json:"command"`
}

// Commit returns the Git commit that the rollout brought, or "".
func (n *Notice) Commit() string {
	if n.Revision.Chart != "" || !argocd.IsCommit(n.Revision.Revision) {
		return ""
	}
	return n.Revision.Revision
}

// Encode returns the body of a request to a webhook, and its media type.
func (m *Message) Encode(format v1alpha1.NotificationFormat) (body []byte, mediaType string, err error) {
	switch format {
	case v1alpha1.FormatSlack:
		return encode(m.slack(), "application/json")
	case v1alpha1.FormatTeams:
		return encode(m.teams(), "application/json")
	case v1alpha1.FormatCloudEvents:
		return encode(m.cloudEvent(), "application/cloudevents+json")
	default:
		return nil, "", fmt.Errorf("there is no format %q; use Slack, Teams or CloudEvents", format)
	}
}

func encode[T slackMessage | teamsMessage | cloudEvent](message T, mediaType string) ([]byte, string, error) {
	body, err := json.Marshal(message)
	return body, mediaType, err
}

func (m *Message) title() string {
	state := "is " + strings.ToLower(string(m.Event))
	switch m.Reason {
	case v1alpha1.ReasonWaitingForApproval, v1alpha1.EventRolloutPending:
		state = "waits for approval"
	case v1alpha1.ReasonWaitingForWindow:
		state = "waits for a window"
	}
	return fmt.Sprintf("%s: rollout %d %s", m.Workload, m.Number, state)
}

// Subject returns the first line of a commit's message.
func Subject(message string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	return oneLine(line, maxSubject)
}

func (m *Message) facts() []fact {
	facts := []fact{m.change(), {"Stage", m.Stage}, {"Cause", m.Cause}, {"Effect", m.Effect}}
	for i := range facts {
		facts[i].value = oneLine(facts[i].value, MaxText)
	}
	return slices.DeleteFunc(facts, func(f fact) bool { return f.value == "" })
}

func (m *Message) change() fact {
	switch revision := m.Revision; {
	case m.Commit() != "":
		return fact{"Commit", m.Commit()[:7] + " " + Subject(m.CommitMessage)}
	case revision.Chart != "":
		return fact{"Chart", revision.Chart + " " + revision.Revision}
	case revision.Revision != "":
		return fact{"Revision", revision.Revision}
	case m.Change == v1alpha1.CauseClusterChange:
		return fact{"Change", "clusters' labels or vars"}
	default:
		return fact{"Change", "an edit of spec.apps"}
	}
}

// steps name the rollout wherever the plugin can, since a message may be read after a later one has come.
func (m *Message) steps() (steps []step) {
	add := func(purpose, verb string, flags ...string) {
		words := []string{"kubectl argofleet", verb, m.Workload.Name, "-n", m.Workload.Namespace}
		steps = append(steps, step{purpose, strings.Join(append(words, flags...), " ")})
	}
	number := fmt.Sprint(m.Number)
	switch m.Reason {
	case v1alpha1.ReasonWaitingForApproval:
		add("Approve it", "rollout approve", "--stage", m.Stage, "--number", number)
	case v1alpha1.EventRolloutPending:
		add("Push a fix, or if this is one, approve it", "rollout approve", "--number", number)
	case v1alpha1.ReasonWaitingForWindow:
		add("Send it past all of this stage's gates", "promote", "--stage", m.Stage, "--number", number)
	case v1alpha1.EventRolloutHalted:
		if m.UndoTo != 0 {
			add("Undo it", "rollout undo", "--to", fmt.Sprint(m.UndoTo))
		}
		add("Try it again", "rollout retry", "--number", number)
	case v1alpha1.EventRolloutUndone:
		add("Push a fix, or try it again", "rollout retry", "--number", number)
	}
	add("See how it stands", "rollout status")
	return steps
}

// oneLine keeps a text from posing as another line of the message, or from turning the order of its letters.
func oneLine(text string, limit int) string {
	visible := strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
	return names.Shorten(strings.Join(strings.Fields(visible), " "), limit)
}
