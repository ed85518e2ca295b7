package model_test

import (
	"regexp"
	"testing"

	"blaiseboard/model"
)

// Identities are stored, so they may never change.
func TestIdentitiesAreFrozen(t *testing.T) {
	for got, want := range map[model.SourceID]model.SourceID{
		model.RunnerID("store_1"):                           "runner-0ab512845b4e0f96",
		model.UnstatedRunnerID("http://LOCALHOST:7777/"):    "address-30ae29fa7395154b",
		model.HostedID("https://example.com/", "wrk", "sk"): "hosted-100680ad546ce6a5-w8a4b045153d67be9",
		model.HostedID("https://example.com", "", "sk"):     "hosted-100680ad546ce6a5-k32b56ed53348a858",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if id := model.RunnerID("../../x"); !regexp.MustCompile(`^[\w-]+$`).MatchString(string(id)) {
		t.Errorf("%s is not safe in a file's name", id)
	}
}

func TestWhichIdentitiesMayBeOneSource(t *testing.T) {
	const url = "https://example.com"
	staging, unstated := model.RunnerID("a"), model.UnstatedRunnerID(url)
	workspace, key := model.HostedID(url, "one", ""), model.HostedID(url, "", "old key")
	for _, c := range []struct {
		a, b model.SourceID
		want bool
	}{
		{staging, staging, true},
		{staging, "", true},
		{staging, unstated, true},
		{staging, model.RunnerID("b"), false},
		{unstated, model.UnstatedRunnerID(url + ":1"), false},
		{staging, key, false},
		{unstated, key, false},
		{key, model.HostedID(url, "", "new key"), true},
		{key, workspace, true},
		{key, model.HostedID(url+":1", "", "old key"), false},
		{workspace, model.HostedID(url, "two", ""), false},
	} {
		if c.a.MayBe(c.b) != c.want || c.b.MayBe(c.a) != c.want {
			t.Errorf("%s and %s: want %t", c.a, c.b, c.want)
		}
	}
}
