package model

import "github.com/tidwall/gjson"

// Thread is one of a session's threads, as its source lists it.
type Thread struct {
	ID string
	// Parent is empty for the primary thread. Run is the workflow run that made it, if any.
	Parent, Run string
	Cost        Amount
}

// DecodeThread reads one item of the list of threads. A field of the wrong type reads as absent.
func DecodeThread(raw []byte) Thread {
	item := gjson.ParseBytes(raw)
	return Thread{
		ID: item.Get("id").Str, Parent: item.Get("parent_thread_id").Str, Run: item.Get("workflow_run_id").Str,
		Cost: decodeUsage(memberOf(raw, "usage")).Cost,
	}
}

// OutputFile is a file that a session produced. Its name is the session's text, and never a path.
type OutputFile struct {
	ID, Name     string
	Bytes        int64
	Downloadable bool
}

// DecodeOutputFile reads one item of the list of files.
func DecodeOutputFile(raw []byte) OutputFile {
	item := gjson.ParseBytes(raw)
	return OutputFile{
		ID: item.Get("id").Str, Name: item.Get("filename").Str,
		Bytes: item.Get("size_bytes").Int(), Downloadable: item.Get("downloadable").Type != gjson.False,
	}
}

// Brief is the gist of a call's input.
func (e Event) Brief() string { return brief(e.member("input")) }

// ToolName is the tool of a call, with its server if it has one.
func (e Event) ToolName() string { return e.callHead().Name() }
