package lab

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
)

// Interceptor answers a request. It may pass it on to the API server, or not.
type Interceptor func(response http.ResponseWriter, request *http.Request, server http.Handler)

// Proxy is a second address for a cluster, at which a test sees each request. Clients sign in with tokens.
type Proxy struct {
	// Server is its https URL, with the cluster's own certificate.
	Server string

	interceptor atomic.Pointer[Interceptor]
}

// StartProxy listens on a new loopback port, and passes all requests on until Intercept is called.
func (c *Cluster) StartProxy(ctx context.Context) (*Proxy, error) {
	certificate, err := tls.LoadX509KeyPair(c.path(servingCertFile), c.path(servingKeyFile))
	if err != nil {
		return nil, err
	}
	upstream, err := c.reverseProxy()
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return nil, fmt.Errorf("start a proxy: %w", err)
	}
	p := &Proxy{Server: "https://" + listener.Addr().String()}
	p.Intercept(nil)
	server := &http.Server{
		TLSConfig: &tls.Config{Certificates: []tls.Certificate{certificate}}, ErrorLog: upstream.ErrorLog, ReadHeaderTimeout: time.Minute,
		Handler: http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
			(*p.interceptor.Load())(response, request, upstream)
		}),
	}
	go func() { _ = server.ServeTLS(listener, "", "") }() // It ends when the lab closes it.
	return p, c.lab.onClose(server.Close)
}

func (c *Cluster) reverseProxy() (*httputil.ReverseProxy, error) {
	target, err := url.Parse(c.Server)
	if err != nil {
		return nil, err
	}
	transport, err := rest.TransportFor(rest.AnonymousClientConfig(c.Config()))
	return &httputil.ReverseProxy{
		Rewrite: func(request *httputil.ProxyRequest) { request.SetURL(target) }, Transport: transport,
		FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
	}, err
}

// Intercept handles the requests from now on. Nil passes them all on.
func (p *Proxy) Intercept(with Interceptor) {
	if with == nil {
		with = func(response http.ResponseWriter, request *http.Request, server http.Handler) {
			server.ServeHTTP(response, request)
		}
	}
	p.interceptor.Store(&with)
}
