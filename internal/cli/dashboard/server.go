package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/url"
	"sync/atomic"
)

//go:embed assets
var assets embed.FS

// contentPolicy allows only the page's own files. With no trusted types, no script can turn a string into HTML.
const contentPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

const maxRequestBytes = 1 << 20

// keys let a page in. They travel in a header, since a cookie would also go to every other port of this machine.
type keys struct {
	token string
	// ticket buys the token once. It is for the browser's command line, which other users of the machine can see.
	ticket string
	spent  atomic.Bool
}

func newKeys() *keys { return &keys{token: rand.Text(), ticket: rand.Text()} }

func bears(request *http.Request, key string) bool {
	return subtle.ConstantTimeCompare([]byte(request.Header.Get("Authorization")), []byte("Bearer "+key)) == 1
}

func (k *keys) signIn(response http.ResponseWriter, request *http.Request) {
	if bears(request, k.token) || (bears(request, k.ticket) && !k.spent.Swap(true)) {
		reply(response, k.token)
		return
	}
	unauthorized(response)
}

func (k *keys) require(next http.Handler) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if !bears(request, k.token) {
			unauthorized(response)
			return
		}
		next.ServeHTTP(response, request)
	})
}

func unauthorized(response http.ResponseWriter) {
	http.Error(response, "open the address that kubectl argofleet dashboard printed", http.StatusUnauthorized)
}

// newHandler serves the page's files to anyone on this machine, since they hold nothing of the fleet.
func newHandler(keys *keys, views http.Handler, actor *actor) http.Handler {
	files, _ := fs.Sub(assets, "assets")
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(files))
	routes.HandleFunc("POST /api/sign-in", keys.signIn)
	routes.Handle("GET /api/view", keys.require(views))
	routes.Handle("POST /api/rights", keys.require(call(actor.rights)))
	routes.Handle("POST /api/action", keys.require(call(actor.act)))
	routes.Handle("POST /api/plan", keys.require(call(actor.plan)))
	return guard(routes)
}

// guard keeps other sites out, also one whose name has been pointed at loopback. Any port will do, for ssh -L.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		header := response.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		own := &url.URL{Scheme: "http", Host: request.Host}
		switch origin := request.Header.Get("Origin"); {
		case own.Hostname() != "127.0.0.1" && own.Hostname() != "localhost":
			http.Error(response, "the dashboard answers only as 127.0.0.1 or localhost", http.StatusForbidden)
		case origin != "" && origin != own.String():
			http.Error(response, "the dashboard answers only its own page", http.StatusForbidden)
		default:
			next.ServeHTTP(response, request)
		}
	})
}

// call serves a function whose argument and result are JSON.
func call[In, Out any](function func(context.Context, In) (Out, error)) http.Handler {
	return http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		var in In
		body := http.MaxBytesReader(response, request.Body, maxRequestBytes)
		if err := json.NewDecoder(body).Decode(&in); err != nil {
			http.Error(response, "the request cannot be read: "+err.Error(), http.StatusBadRequest)
			return
		}
		out, err := function(request.Context(), in)
		if err != nil {
			http.Error(response, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		reply(response, out)
	})
}

func reply(response http.ResponseWriter, value any) {
	response.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(response).Encode(value) // The page has gone.
}
