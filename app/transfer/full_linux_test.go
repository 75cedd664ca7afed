package transfer

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on files' size makes the kernel take part of a write and refuse the rest, as a full disk does, and needs no mount.
func TestADiskThatFillsLeavesNoPart(t *testing.T) {
	const room = 16 * MaxBlock // more than the test runner's own files need
	var before unix.Rlimit
	inBubble(t, func(t *testing.T, f *fixture) {
		f.check(unix.Getrlimit(unix.RLIMIT_FSIZE, &before))
		f.check(unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: room + 10, Max: before.Max}))
		defer func() { f.check(unix.Setrlimit(unix.RLIMIT_FSIZE, &before)) }()
		answer := f.begin("a", 1, room+MaxBlock)
		for answer.Fault == "" && answer.File == 0 {
			answer = f.put(header{ID: "a", Path: []string{"f"}, Size: room + MaxBlock, Offset: answer.Offset}, strings.Repeat("x", MaxBlock))
		}
		if answer.Fault != NoSpace {
			t.Errorf("the viewer is told %+v", answer)
		}
		f.expect(nil)
		f.send("b", []string{"small"})
		f.expect(map[string]string{"inbox/small": "0"})
	})
}
