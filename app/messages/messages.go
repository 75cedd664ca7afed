// Package messages turns the keys of assets/messages/host.en.json into what the owner reads.
package messages

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"

	"porthole/assets"
)

var catalog = sync.OnceValue(func() (sentences map[string]string) {
	if err := json.Unmarshal(assets.HostMessages, &sentences); err != nil {
		panic(fmt.Sprintf("the embedded messages are not JSON: %v", err))
	}
	return sentences
})

// Say returns the sentence for key. The arguments are pairs, as in log/slog: each name stands for
// a {name} in the sentence. Braces inside a value are left as they are.
func Say(key string, pairs ...any) string {
	sentence, ok := catalog()[key]
	if !ok {
		return key
	}
	var swaps []string
	for i := 0; i+1 < len(pairs); i += 2 {
		swaps = append(swaps, fmt.Sprintf("{%s}", pairs[i]), fmt.Sprint(pairs[i+1]))
	}
	return strings.NewReplacer(swaps...).Replace(sentence)
}

// Error returns the sentence for key as an error.
func Error(key string, pairs ...any) error { return sentenceError(Say(key, pairs...)) }

type sentenceError string

func (e sentenceError) Error() string { return string(e) }
