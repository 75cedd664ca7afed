package status

import (
	"testing"

	"porthole/app/config"
)

// After an upgrade the old agent may still be running, and "porthole stop" must reach it.
func TestAContactFileOfFormat1StillOpens(t *testing.T) {
	var got contact
	if err := config.Folder("testdata/v1").Load(config.ContactFile, &got); err != nil || got != (contact{"127.0.0.1:40000", "SAMPLE"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}
