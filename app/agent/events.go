package agent

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/DeRuina/timberjack"

	"porthole/app/config"
	"porthole/app/messages"
)

const (
	// ConnectionLog is the name of the record of viewers, one JSON object a line. It is at most
	// 1 MiB, and one older file is kept beside it.
	ConnectionLog = "connections.log"

	maxEvents = 50
	// recordQueue absorbs a slow disk. Past it records are lost, because a stop must not wait.
	recordQueue = 1024
)

// What can go wrong and stay wrong for a while. Each is also the key of its message.
const (
	problemSave    = "problem.save"
	problemLog     = "problem.log"
	problemInput   = "problem.input"
	problemPort    = "problem.port"
	problemNetwork = "problem.network"
)

// record is a line for the program's log and, if it is about a viewer, for the connection log.
type record struct {
	level slog.Level
	text  string
	visit *visitRecord
}

type visitRecord struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Event   string    `json:"event"`
	Viewer  int       `json:"viewer,omitempty"`
	Name    string    `json:"name"`
	Address string    `json:"address"`
	Link    string    `json:"link"`
	Control bool      `json:"control"`
}

func (a *Agent) note(key string, pairs ...any) {
	a.keep(record{text: messages.Say(key, pairs...)})
}

func (a *Agent) noteViewer(event string, v *viewer) {
	a.keep(record{
		text:  messages.Say("event.viewer."+event, "viewer", v.name, "link", v.link.Name),
		visit: &visitRecord{config.FormatVersion, now(), event, v.id, v.name, v.address, v.link.Name, v.controls},
	})
}

func (a *Agent) keep(r record) {
	a.events = append(a.events[max(0, len(a.events)-maxEvents+1):], Event{Time: now(), Text: r.text})
	select {
	case a.records <- r:
	default:
	}
}

// setProblem shows a problem until it is called again with nil.
func (a *Agent) setProblem(key string, cause error) {
	if cause == nil {
		delete(a.problems, key)
		return
	}
	text := messages.Say(key, "cause", messages.Printable(cause.Error()), "file", a.Folder.Path(config.SettingsFile))
	if a.problems[key] != text {
		a.problems[key] = text
		a.keep(record{level: slog.LevelWarn, text: text})
	}
}

// keepRecords writes the logs, away from the lock.
func (a *Agent) keepRecords(ctx context.Context) {
	file := &timberjack.Logger{Filename: a.Folder.Path(ConnectionLog), MaxSize: 1, MaxBackups: 1, FileMode: 0o600}
	defer func() { _ = file.Close() }()
	for ctx.Err() == nil || len(a.records) > 0 {
		select {
		case r := <-a.records:
			if r.visit == nil {
				a.Log.Log(ctx, r.level, r.text)
				continue
			}
			err := json.NewEncoder(file).Encode(r.visit)
			a.change(func() { a.setProblem(problemLog, err) })
			a.logVisit(ctx, r)
		case <-ctx.Done():
		}
	}
}

// logVisit writes whatever the log level: without a tray, this is how the owner sees a viewer.
func (a *Agent) logVisit(ctx context.Context, r record) {
	line := slog.NewRecord(r.visit.Time, slog.LevelInfo, r.text, 0)
	line.Add("viewer", r.visit.Viewer, "from", r.visit.Address, "link", r.visit.Link, "control", r.visit.Control)
	if r.visit.Event == "asked" {
		line.Add("answer", messages.Say("hint.allow", "id", r.visit.Viewer))
	}
	_ = a.Log.Handler().Handle(ctx, line)
}
