package agent

import (
	"context"
	"log/slog"

	"porthole/app/config"
	"porthole/app/messages"
)

const (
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
	link  string // the visit's, by id
}

func (a *Agent) note(key string, pairs ...any) {
	a.keep(record{text: messages.Say(key, pairs...)})
}

func (a *Agent) noteViewer(event string, v *viewer) {
	a.keep(record{
		text: messages.Say("event.viewer."+event, "viewer", v.name, "link", v.link.Name),
		link: v.link.ID,
		visit: &visitRecord{
			Version: config.FormatVersion, Time: now(), Event: event,
			Viewer: v.id, Name: v.name, Address: v.address, Link: v.link.Name, Control: v.controls,
		},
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
	visits := newVisitLog(a.Folder)
	defer func() { _ = visits.file.Close() }()
	for ctx.Err() == nil || len(a.records) > 0 {
		select {
		case r := <-a.records:
			if r.visit == nil {
				a.Log.Log(ctx, r.level, r.text)
				continue
			}
			if tried, err := visits.write(r.link, *r.visit); tried {
				a.change(func() { a.setProblem(problemLog, err) })
			}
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
