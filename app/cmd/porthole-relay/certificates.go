package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// rereadAfter is how long a certificate from files is served before the files are read again.
const rereadAfter = 2 * time.Second

// certificates is how the relay does HTTPS. config is nil if it does not.
type certificates struct {
	config *tls.Config
	name   string // a name that the certificate is good for, if one is known
	close  func()
}

func openCertificates(ctx context.Context, f *flags, address *net.TCPAddr, log *slog.Logger) (certificates, error) {
	switch {
	case f.Domain != "":
		return automaticCertificates(ctx, f, address)
	case f.Cert != "":
		files := &certificateFiles{cert: f.Cert, key: f.Key, log: log}
		if err := files.read(); err != nil {
			return certificates{}, err
		}
		return certificates{&tls.Config{GetCertificate: files.get}, nameIn(files.current.Leaf), func() {}}, nil
	default:
		return certificates{close: func() {}}, nil
	}
}

// automaticCertificates proves the name by TLS-ALPN on the relay's own port, so no other port is needed.
// certmagic logs each failed attempt and tries again.
func automaticCertificates(ctx context.Context, f *flags, address *net.TCPAddr) (certificates, error) {
	// zap's levels are a step apart, where slog's are four.
	log := zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig()), os.Stderr, zapcore.Level(f.LogLevel/4)))
	var magic *certmagic.Config
	cache := certmagic.NewCache(certmagic.CacheOptions{
		Logger:           log,
		GetConfigForCert: func(certmagic.Certificate) (*certmagic.Config, error) { return magic, nil },
	})
	magic = certmagic.New(cache, certmagic.Config{Logger: log, Storage: &certmagic.FileStorage{Path: filepath.Join(f.State, "acme")}})
	magic.Issuers = []certmagic.Issuer{certmagic.NewACMEIssuer(magic, certmagic.ACMEIssuer{
		CA: f.ACME, Email: f.Email, Agreed: true, Logger: log,
		DisableHTTPChallenge: true,
		ListenHost:           address.IP.String(),
		AltTLSALPNPort:       address.Port,
	})}
	if err := magic.ManageAsync(ctx, []string{f.Domain}); err != nil {
		cache.Stop()
		return certificates{}, fmt.Errorf("getting a certificate for %s: %w", f.Domain, err)
	}
	config := magic.TLSConfig()
	config.NextProtos = append(config.NextProtos, "http/1.1")
	return certificates{config, f.Domain, cache.Stop}, nil
}

// certificateFiles follows files that another program renews.
type certificateFiles struct {
	cert, key string
	log       *slog.Logger

	mu      sync.Mutex
	current *tls.Certificate
	readAt  time.Time
}

func (c *certificateFiles) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.readAt) >= rereadAfter {
		if err := c.read(); err != nil {
			c.log.Warn("keeping the previous certificate", "error", err)
		}
	}
	return c.current, nil
}

func (c *certificateFiles) read() error {
	c.readAt = time.Now()
	loaded, err := tls.LoadX509KeyPair(c.cert, c.key)
	if err != nil {
		return fmt.Errorf("reading the certificate %s and its key %s: %w", c.cert, c.key, err)
	}
	c.current = &loaded
	return nil
}

func nameIn(certificate *x509.Certificate) string {
	for _, name := range certificate.DNSNames {
		if !strings.HasPrefix(name, "*") {
			return name
		}
	}
	if len(certificate.IPAddresses) > 0 {
		return certificate.IPAddresses[0].String()
	}
	return ""
}
