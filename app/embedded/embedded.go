// Package embedded runs a relay inside the agent's process: always on loopback, and on request
// on the local network too, where it speaks HTTPS.
package embedded

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/url"
	"sync"

	"porthole/app/config"
	"porthole/app/relay"
	"porthole/assets"
)

// Relay is one relay behind up to two ports. It is not safe for concurrent use.
type Relay struct {
	folder        config.Folder
	log           *slog.Logger
	token         string
	server        *relay.Server
	closeLoopback func()
	closeNetwork  func()
}

// Network says where the relay is on the local network.
type Network struct {
	URL         *url.URL
	Fingerprint string // of its certificate
}

// New makes a relay that does not listen yet.
func New(folder config.Folder, log *slog.Logger) *Relay {
	token := relay.NewToken()
	return &Relay{
		folder: folder, log: log, token: token,
		server:        relay.New(relay.Options{Token: token, Viewer: assets.Viewer, Log: log}),
		closeLoopback: func() {}, closeNetwork: func() {},
	}
}

// OpenLoopback serves plain HTTP on a loopback address, and returns where the agent registers.
// The token never leaves the process, so no other host can.
func (r *Relay) OpenLoopback(address config.Address) (relay.Target, error) {
	listener, err := listen(address)
	if err != nil {
		return relay.Target{}, err
	}
	r.closeLoopback = r.serve(listener)
	return relay.Target{URL: &url.URL{Scheme: "http", Host: listener.Addr().String(), Path: "/"}, Token: r.token}, nil
}

// OpenNetwork serves HTTPS with the installation's own certificate.
func (r *Relay) OpenNetwork(address config.Address) (Network, error) {
	host, err := publicHost(address)
	if err != nil {
		return Network{}, err
	}
	certificate, err := keptCertificate(r.folder, host)
	if err != nil {
		return Network{}, err
	}
	listener, err := listen(address)
	if err != nil {
		return Network{}, err
	}
	secured := &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13}
	r.closeNetwork = r.serve(tls.NewListener(listener, secured))
	_, number, _ := net.SplitHostPort(listener.Addr().String())
	return Network{
		URL:         &url.URL{Scheme: "https", Host: net.JoinHostPort(host, number), Path: "/"},
		Fingerprint: fingerprint(certificate),
	}, nil
}

// CloseNetwork closes the HTTPS port, and cuts off the viewers who came through it.
func (r *Relay) CloseNetwork() { r.closeNetwork() }

// Close closes both ports.
func (r *Relay) Close() {
	r.closeNetwork()
	r.closeLoopback()
	r.server.Close()
}

func (r *Relay) serve(listener net.Listener) (closePort func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		if err := r.server.Serve(ctx, listener); err != nil {
			r.log.Error("the embedded relay stopped listening", "address", listener.Addr(), "error", err)
		}
	})
	return func() {
		cancel()
		serving.Wait()
	}
}

func listen(address config.Address) (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), "tcp", string(address))
}
