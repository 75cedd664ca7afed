package secure

import (
	"context"
	"crypto/hmac"
	"errors"
	"fmt"
	"time"

	"github.com/flynn/noise"
)

// The handshake is Noise_NKpsk0_25519_AESGCM_SHA256 with empty payloads:
//
//	viewer → host  hello    ephemeral key (32) | tag (16) | stamp (16)
//	host → viewer  reply    ephemeral key (32) | tag (16)
//	viewer → host  confirm  an empty record (16)
//
// The stamp is a MAC of the Noise message under the link's secret. By it the host picks the secret,
// or turns a stranger away, before any X25519. A hello can be replayed; a confirm cannot.
const (
	// HelloSize is the length of a viewer's first message.
	HelloSize = noiseSize + stampSize

	noiseSize = keySize + tagSize
	stampSize = 16
	prologue  = "porthole 1"

	// handshakeTimeout keeps a peer that falls silent half way from holding anything for long.
	handshakeTimeout = 10 * time.Second
)

var (
	// ErrUnknownLink means that the viewer holds none of the host's links.
	ErrUnknownLink = errors.New("the viewer's link is not one of this host's")
	// ErrTampered means that a message was altered, replayed, reordered or left out on its way.
	ErrTampered = errors.New("a message failed authentication")
)

var suite = noise.NewCipherSuite(noise.DH25519, noise.CipherAESGCM, noise.HashSHA256)

// Transport carries whole messages, in order. Send and Receive may run at once, each from one goroutine at a time.
type Transport interface {
	// Send does not keep message.
	Send(ctx context.Context, message []byte) error
	// Receive returns a message that the caller may overwrite, and that is valid until the next Receive.
	Receive(ctx context.Context) ([]byte, error)
	// Close ends blocked calls and does not wait for the peer. It may be called more than once.
	Close()
}

// Accept is the host's side of the handshake, and says which of secrets the viewer holds. It returns
// only once the viewer has proved that it is live, or within 10 s. If it fails it closes t.
func Accept(ctx context.Context, t Transport, id Identity, secrets []Secret) (*Channel, Secret, error) {
	var secret Secret
	channel, err := shake(ctx, t, func(ctx context.Context) (*Channel, error) {
		hello, err := t.Receive(ctx)
		if err != nil {
			return nil, err
		}
		if secret = stamper(hello, secrets); secret.IsZero() {
			return nil, ErrUnknownLink
		}
		return reply(ctx, t, id, secret, hello[:noiseSize])
	})
	if err != nil {
		return nil, Secret{}, err
	}
	return channel, secret, nil
}

func reply(ctx context.Context, t Transport, id Identity, secret Secret, first []byte) (*Channel, error) {
	public := id.Public()
	state, err := start(noise.Config{StaticKeypair: noise.DHKey{Private: id.private[:], Public: public[:]}}, secret)
	if err != nil {
		return nil, err
	}
	if _, _, _, err := state.ReadMessage(nil, first); err != nil {
		return nil, ErrUnknownLink
	}
	second, fromViewer, toViewer, err := state.WriteMessage(nil, nil)
	if err != nil {
		return nil, err
	}
	if err := t.Send(ctx, second); err != nil {
		return nil, err
	}
	channel := newChannel(t, toViewer, fromViewer)
	_, err = channel.Receive(ctx)
	return channel, err
}

// Dial is the viewer's side of the handshake. If it fails it closes t.
func Dial(ctx context.Context, t Transport, link Link) (*Channel, error) {
	return shake(ctx, t, func(ctx context.Context) (*Channel, error) {
		state, err := start(noise.Config{Initiator: true, PeerStatic: link.Host[:]}, link.Secret)
		if err != nil {
			return nil, err
		}
		first, _, _, err := state.WriteMessage(nil, nil)
		if err != nil {
			return nil, err
		}
		if err := t.Send(ctx, append(first, link.Secret.stamp(first)...)); err != nil {
			return nil, err
		}
		second, err := t.Receive(ctx)
		if err != nil {
			return nil, err
		}
		_, toHost, fromHost, err := state.ReadMessage(nil, second)
		if err != nil {
			return nil, ErrTampered
		}
		channel := newChannel(t, toHost, fromHost)
		return channel, channel.Send(ctx)
	})
}

func shake(ctx context.Context, t Transport, side func(context.Context) (*Channel, error)) (*Channel, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	channel, err := side(ctx)
	if err != nil {
		t.Close()
		return nil, fmt.Errorf("handshake: %w", err)
	}
	return channel, nil
}

func start(config noise.Config, secret Secret) (*noise.HandshakeState, error) {
	config.CipherSuite = suite
	config.Pattern = noise.HandshakeNK
	config.Prologue = []byte(prologue)
	config.PresharedKey = mac(secret.bytes[:], "porthole psk")
	return noise.NewHandshakeState(config)
}

func (s Secret) stamp(first []byte) []byte {
	return mac(s.bytes[:], "porthole hello", first)[:stampSize]
}

// stamper returns the secret that stamped hello, or the zero Secret.
func stamper(hello []byte, secrets []Secret) Secret {
	if len(hello) != HelloSize {
		return Secret{}
	}
	for _, secret := range secrets {
		if hmac.Equal(hello[noiseSize:], secret.stamp(hello[:noiseSize])) {
			return secret
		}
	}
	return Secret{}
}
