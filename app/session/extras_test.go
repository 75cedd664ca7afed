package session

import (
	"encoding/binary"
	"os"
	"strings"
	"testing"
	"time"

	"porthole/app/transfer"
	"porthole/build/rig"
)

func firstPiece(lane byte, size int, data string) string {
	return string(binary.BigEndian.AppendUint32([]byte{lane | pieceFirst}, uint32(size))) + data
}

func TestEachExtraNeedsItsPermissionAtEveryRecord(t *testing.T) {
	v, d := onDesktop(t, Permissions{Control: true})
	rig.Check(t, "offering", v.Files.OfferCopy("offered", strings.NewReader("x")))
	tryAll := func(text string) {
		v.say(kindListen, "\x01")
		v.say(kindFileRequest, `{"id":"`+text+`","do":"send","files":1}`)
		v.say(kindPiece, firstPiece(laneClipboard, 1+len(text), "\x01"+text))
	}
	tryAll("forbidden")
	v.say(kindPiece, firstPiece(laneClipboard, 3, "\x01a"))
	for quiet := time.After(300 * time.Millisecond); quiet != nil; {
		select {
		case record := <-v.down:
			if kind := record[0]; kind == kindOffers || kind == kindFileAnswer || kind == kindSound {
				t.Errorf("without permission the viewer got %q", record)
			}
		case <-quiet:
			quiet = nil
		}
	}
	if _, err := os.Stat(v.Files.Folder); err == nil || d.ClipboardOwner() != 0 || v.Info().Listening {
		t.Error("something was done without permission")
	}

	v.SetPermissions(Permissions{Control: true, Clipboard: true, Files: true, Sound: true})
	v.next(kindSound)
	v.say(kindPiece, "\x00b") // the rest of what began without permission
	tryAll("permitted")
	v.next(kindFileAnswer)
	rig.Eventually(t, "the paste", func() bool { return d.Paste("UTF8_STRING") == "permitted" })

	v.SetPermissions(Permissions{Control: true})
	tryAll("too late")
	for strings.Contains(v.next(kindState), "files") { // until the viewer is told
	}
	if got := v.Files.Transfers(); len(got) != 1 || got[0].State != transfer.Paused || d.Paste("UTF8_STRING") != "permitted" {
		t.Errorf("after the permissions went: %+v, and the clipboard holds %q", got, d.Paste("UTF8_STRING"))
	}
}

func FuzzPieces(f *testing.F) {
	f.Add([]byte(firstPiece(laneFiles, 3, "ab")), []byte("\x01c"))
	f.Add([]byte(firstPiece(laneFiles, 3, "ab")), []byte("\x01cd"))
	f.Add([]byte(firstPiece(laneClipboard, 1<<31, "")), []byte("\x02\x00"))
	f.Fuzz(func(t *testing.T, first, second []byte) {
		var j joiner
		for _, piece := range [][]byte{first, second} {
			if len(piece) == 0 {
				return
			}
			lane := piece[0] & pieceLane
			parcel, _ := j.add(piece[0], piece[1:])
			if len(parcel) > len(first)+len(second) || len(parcel) != cap(parcel) || cap(j[lane]) > int(maxParcel[lane]) {
				t.Errorf("a parcel of %d bytes came out, and room for %d is kept", len(parcel), cap(j[lane]))
			}
		}
	})
}
