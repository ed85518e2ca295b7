// Command serve runs the mock model as a process, for a container or a trial by hand.
//
//	serve 127.0.0.1:PORT SCRIPTS.json
//
// The file holds a list of replies under each script's name, and is read again for every request.
// GET /requests gives the requests so far.
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"os"

	"blaiseboard/internal/testkit/mockmodel"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: serve 127.0.0.1:PORT SCRIPTS.json")
	}
	var model mockmodel.Model
	http.HandleFunc("GET /requests", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(model.Requests())
	})
	http.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		if err := load(&model, os.Args[2]); err != nil {
			log.Printf("%s: %v", os.Args[2], err)
		}
		model.ServeHTTP(w, r)
	})
	log.Fatal(http.ListenAndServe(os.Args[1], nil))
}

func load(model *mockmodel.Model, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var scripts map[string][]mockmodel.Reply
	if err := json.Unmarshal(data, &scripts); err != nil {
		return err
	}
	for name, replies := range scripts {
		model.Script(name, replies...)
	}
	return nil
}
