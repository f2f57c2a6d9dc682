package awsfake

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
)

// STS's error codes. The other services' are derived from them.
const (
	accessDenied = "AccessDenied"
	throttling   = "Throttling"
	unknownKey   = "InvalidClientTokenId"
	badSignature = "SignatureDoesNotMatch"
	expiredToken = "ExpiredToken"
)

type object = map[string]any

type refusal struct {
	status        int
	code, message string
}

func (r *refusal) Error() string { return r.code + ": " + r.message }

// varying gives a message something new on every try, as AWS's clocks and session names do.
func (r *refusal) varying() string { return r.message + " (" + rand.Text() + ")" }

func (r *refusal) writeJSON(w http.ResponseWriter) {
	code := r.code
	switch code {
	case unknownKey:
		code = "UnrecognizedClient"
	case badSignature:
		code = "InvalidSignature"
	}
	code += "Exception"
	w.Header().Set("X-Amzn-Errortype", code)
	w.Header().Set("X-Amzn-Requestid", rand.Text())
	writeJSON(w, r.status, object{"__type": code, "message": r.varying()})
}

func (r *refusal) writeXML(w http.ResponseWriter) {
	writeXML(w, r.status, fmt.Sprintf("<ErrorResponse><Error><Type>Sender</Type><Code>%s</Code><Message>%s</Message></Error><RequestId>%s</RequestId></ErrorResponse>",
		r.code, html.EscapeString(r.varying()), rand.Text()))
}

// A write fails only when the client has gone, and then nobody is left to tell.
func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func writeXML(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "text/xml")
	w.WriteHeader(status)
	_, _ = w.Write([]byte(body))
}

// count notes a call, and returns the fault that a test set for it.
func (f *Fake) count(action string) *refusal {
	f.calls[action]++
	return f.faults[action]
}

// admit counts a signed call, and returns its signature if it may go ahead.
func (f *Fake) admit(r *request, service, operation string) (*signature, *refusal) {
	fault := f.count(service + ":" + operation)
	signed, refused := f.verify(r, service)
	if refused != nil {
		return nil, refused
	}
	return signed, fault
}
