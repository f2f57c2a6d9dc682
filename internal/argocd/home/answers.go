package home

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
)

// terse returns a client whose creates and patches are answered with only the object's name, UID and version. That is
// all that reading one's own writes takes, and decoding an Application's status is much of the cost of a write.
// A patch of metadata would be as cheap, but the cache of whole Applications would not wait for it.
func terse(usual *http.Client) *http.Client {
	client := *usual
	client.Transport = terseTransport{cmp.Or(usual.Transport, http.DefaultTransport)}
	return &client
}

type terseTransport struct{ next http.RoundTripper }

func (t terseTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Method != http.MethodPatch && request.Method != http.MethodPost {
		return t.next.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	request.Header.Set("Accept", "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json")
	response, err := t.next.RoundTrip(request)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return response, err
	}
	whole := response.Body
	defer func() { _ = whole.Close() }()
	// With no kind, it is decoded as whichever the caller expects.
	var answer struct {
		Metadata struct {
			Namespace       string `json:"namespace"`
			Name            string `json:"name"`
			UID             string `json:"uid"`
			ResourceVersion string `json:"resourceVersion"`
		} `json:"metadata"`
	}
	text, err := io.ReadAll(whole)
	if err := cmp.Or(err, json.Unmarshal(text, &answer)); err != nil {
		return nil, err
	}
	text, err = json.Marshal(answer)
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(text)), int64(len(text))
	return response, err
}
