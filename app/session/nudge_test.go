package session

import (
	"image"
	"image/color"
	"testing"
	"time"

	"porthole/build/rig"
)

func TestUpdatesAreNudgedOnceAcknowledgementsComeLate(t *testing.T) {
	v, d := onDesktop(t, Permissions{})
	var shade color.Gray
	nudges := 0
	rig.Eventually(t, "nudges", func() bool {
		v.say(kindAck, "\x00\x00\x00\x00")
		shade.Y++
		d.Fill(image.Rect(0, 0, 8, 8), shade)
		// Every other acknowledgement is at once, and gives the round trip that the rest are late for.
		if v.next(kindLastChunk); shade.Y%2 == 0 {
			return false
		}
		for late := time.After(200 * time.Millisecond); ; {
			select {
			case record := <-v.down:
				if record[0] == kindNudge {
					nudges++
				}
			case <-late:
				return nudges >= nudgeCount
			}
		}
	})
}
