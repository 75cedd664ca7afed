package secure

import (
	"crypto/ecdh"
	"crypto/hmac"
	"fmt"
)

// Challenge is how a relay learns that a host holds the key behind its id. Use each one once.
//
// An X25519 key cannot sign, so the relay makes a key of its own and the host shows that it can
// compute what the two share.
type Challenge struct{ key Identity }

// NewChallenge makes a fresh challenge.
func NewChallenge() Challenge { return Challenge{NewIdentity()} }

// Question is what the relay sends to the host.
func (c Challenge) Question() []byte {
	public := c.key.Public()
	return public[:]
}

// Prove answers a challenge. The answer is tied to the relay's token, so one relay cannot pass on
// another's question and take this host's place there.
func (id Identity) Prove(question []byte, token string) ([]byte, error) {
	shared, err := id.share(question)
	if err != nil {
		return nil, fmt.Errorf("malformed challenge: %w", err)
	}
	return proof(shared, id.Public(), question, token), nil
}

// Verify reports whether answer came from the holder of hostID's key.
func (c Challenge) Verify(answer []byte, hostID, token string) bool {
	if len(answer) < keySize {
		return false
	}
	host := PublicKey(answer)
	shared, err := c.key.share(host[:])
	return err == nil && host.HostID() == hostID && hmac.Equal(answer, proof(shared, host, c.Question(), token))
}

// proof is: host's public key (32) | MAC (32).
func proof(shared []byte, host PublicKey, question []byte, token string) []byte {
	return append(host[:], mac(shared, "porthole host proof", host[:], question, []byte(token))...)
}

// share fails for keys of low order, with which anybody could compute the result.
func (id Identity) share(public []byte) ([]byte, error) {
	peer, err := ecdh.X25519().NewPublicKey(public)
	if err != nil {
		return nil, err
	}
	return id.key().ECDH(peer)
}
