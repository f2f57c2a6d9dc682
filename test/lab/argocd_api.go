package lab

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"syscall"
	"time"
)

// restartGrace covers the moment in which the server reopens its port after a change of settings.
const restartGrace = 3 * time.Second

var argoCDClient = &http.Client{
	Transport: &http.Transport{
		DialContext: dialThroughRestart,
		// The server makes its own certificate, and is only ever on loopback or in the lab's own network.
		TLSClientConfig:   &tls.Config{InsecureSkipVerify: true},
		DisableKeepAlives: true,
	},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func dialThroughRestart(ctx context.Context, network, address string) (net.Conn, error) {
	deadline := time.Now().Add(restartGrace)
	for {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if !errors.Is(err, syscall.ECONNREFUSED) || time.Now().After(deadline) {
			return conn, err
		}
		time.Sleep(pollInterval)
	}
}

// Login exchanges a password for a session token.
func (a *ArgoCD) Login(ctx context.Context, user, password string) (token string, err error) {
	credentials, err := json.Marshal(map[string]string{"username": user, "password": password})
	if err != nil {
		return "", err
	}
	status, response, err := a.Call(ctx, "", http.MethodPost, "/api/v1/session", credentials)
	if err != nil {
		return "", fmt.Errorf("log in as %s: %w", user, err)
	}
	if status != http.StatusOK {
		return "", fmt.Errorf("log in as %s: status %d: %s", user, status, response)
	}
	var session struct{ Token string }
	if err := json.Unmarshal(response, &session); err != nil {
		return "", fmt.Errorf("log in as %s: %w", user, err)
	}
	return session.Token, nil
}

// Call sends a request to Argo CD's REST API. The token may be empty, and no status is an error.
func (a *ArgoCD) Call(ctx context.Context, token, method, path string, body []byte) (status int, response []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, method, a.URL+path, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	answer, err := argoCDClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	response, err = io.ReadAll(answer.Body)
	return answer.StatusCode, response, errors.Join(err, answer.Body.Close())
}
