package notify

import (
	"path"
	"regexp"
	"strings"
	"time"

	"github.com/argofleet/argofleet/api/v1alpha1"
)

// cloudEvent is in the structured JSON format of CloudEvents 1.0. Receivers depend on its fields.
type cloudEvent struct {
	SpecVersion     string    `json:"specversion"`
	ID              string    `json:"id"`
	Source          string    `json:"source"`
	Type            string    `json:"type"`
	Subject         string    `json:"subject"`
	Time            time.Time `json:"time"`
	DataContentType string    `json:"datacontenttype"`
	Data            eventData `json:"data"`
}

type eventData struct {
	Namespace     string                `json:"namespace"`
	WorkloadApp   string                `json:"workloadApp"`
	Rollout       int64                 `json:"rollout"`
	Reason        string                `json:"reason"`
	Title         string                `json:"title"`
	Change        v1alpha1.RolloutCause `json:"change"`
	RepoURL       string                `json:"repoURL,omitempty"`
	Chart         string                `json:"chart,omitempty"`
	Revision      string                `json:"revision,omitempty"`
	CommitSubject string                `json:"commitSubject,omitempty"`
	Stage         string                `json:"stage,omitempty"`
	Cause         string                `json:"cause"`
	Effect        string                `json:"effect,omitempty"`
	Next          []step                `json:"next"`
}

// userInfo may be a token.
var userInfo = regexp.MustCompile(`^(https?://)[^/]*@`)

func (m *Message) cloudEvent() cloudEvent {
	workload := m.Workload
	return cloudEvent{
		SpecVersion: "1.0", ID: m.ID, Subject: m.Rollout, Time: m.At, DataContentType: "application/json",
		Source: path.Join("/apis/argofleet.io/namespaces", workload.Namespace, "workloadapps", workload.Name),
		Type:   "io.argofleet.rollout." + strings.ToLower(string(m.Event)),
		Data: eventData{
			Namespace: workload.Namespace, WorkloadApp: workload.Name, Rollout: m.Number,
			Reason: m.Reason, Title: m.title(), Change: m.Change,
			RepoURL: userInfo.ReplaceAllString(m.Revision.RepoURL, "$1"), Chart: m.Revision.Chart,
			Revision: m.Revision.Revision, CommitSubject: Subject(m.CommitMessage),
			Stage: m.Stage, Cause: m.Cause, Effect: m.Effect, Next: m.steps(),
		},
	}
}
