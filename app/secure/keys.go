// Package secure holds Porthole's links, its handshake and the sealed channel that follows.
//
// A host has one [Identity] and a [Secret] for each [Link] that it gives out. Over any [Transport]
// the viewer calls [Dial] and the host calls [Accept]; each gets a [Channel] that nobody in between
// can read or alter. The browser's half is assets/viewer/secure, and docs/security.md has the bytes.
package secure

import (
	"crypto/ecdh"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"io"
	"log/slog"
	"strings"
)

const (
	keySize    = 32
	secretSize = 16
	hostIDSize = 15 // 24 letters, and 120 bits to find a second key for
	redacted   = "[secret]"
)

// letters has no punctuation and no case, so there is nothing for a chat program to take for markup.
var letters = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// PublicKey is the public half of an [Identity].
type PublicKey [keySize]byte

// HostID is the name by which relays know the holder of this key. It does not reveal the key.
func (k PublicKey) HostID() string {
	return letters.EncodeToString(mac(k[:], "porthole host id")[:hostIDSize])
}

// Identity is a host's X25519 key. Only MarshalText reveals it; fmt and slog do not.
type Identity struct {
	hidden
	private [keySize]byte
}

// NewIdentity makes a random key.
func NewIdentity() Identity { return Identity{private: [keySize]byte(random(keySize))} }

// IsZero reports whether the key was never made or loaded.
func (id Identity) IsZero() bool { return id == Identity{} }

// Public returns the half of the key that links carry.
func (id Identity) Public() PublicKey { return PublicKey(id.key().PublicKey().Bytes()) }

// HostID is short for Public().HostID().
func (id Identity) HostID() string { return id.Public().HostID() }

// MarshalText returns the private key, for storage.
func (id Identity) MarshalText() ([]byte, error) {
	return letters.AppendEncode(nil, id.private[:]), nil
}

// UnmarshalText reads what MarshalText wrote.
func (id *Identity) UnmarshalText(text []byte) error {
	return decodeInto(id.private[:], text, "host key")
}

func (id Identity) key() *ecdh.PrivateKey {
	key, err := ecdh.X25519().NewPrivateKey(id.private[:])
	if err != nil {
		panic(err) // any 32 bytes are an X25519 key
	}
	return key
}

// Secret is what a link's holder knows and a stranger does not. Secrets can be compared with ==.
// Only MarshalText reveals one; fmt and slog do not.
type Secret struct {
	hidden
	bytes [secretSize]byte
}

// NewSecret makes a secret of 128 random bits.
func NewSecret() Secret { return Secret{bytes: [secretSize]byte(random(secretSize))} }

// IsZero reports whether the secret was never made or loaded. Such a secret admits nobody.
func (s Secret) IsZero() bool { return s == Secret{} }

// MarshalText returns the secret, for storage.
func (s Secret) MarshalText() ([]byte, error) { return letters.AppendEncode(nil, s.bytes[:]), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Secret) UnmarshalText(text []byte) error { return decodeInto(s.bytes[:], text, "link secret") }

// hidden keeps the struct that embeds it out of messages and logs.
type hidden struct{}

// Format implements fmt.Formatter.
func (hidden) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, redacted) }

// LogValue implements slog.LogValuer.
func (hidden) LogValue() slog.Value { return slog.StringValue(redacted) }

func random(size int) []byte {
	bytes := make([]byte, size)
	rand.Read(bytes)
	return bytes
}

func decodeInto(dst, text []byte, what string) error {
	decoded, err := letters.DecodeString(strings.ToLower(strings.TrimSpace(string(text))))
	if err != nil || len(decoded) != len(dst) {
		return fmt.Errorf("a %s is %d characters from a-z and 2-7", what, letters.EncodedLen(len(dst)))
	}
	copy(dst, decoded)
	return nil
}

// mac is HMAC-SHA-256. Each use has a label of its own, so that no result can stand in for another.
func mac(key []byte, label string, parts ...[]byte) []byte {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(label))
	for _, part := range parts {
		h.Write(part)
	}
	return h.Sum(nil)
}
