package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// The names that mean something of their own in the results.
const (
	ourName    = "gpu2cpu"
	openMPName = "openmp"
	bestOpenCL = "best-opencl"
)

const systemICDs = "/etc/OpenCL/vendors"

// variant is one of the three programs in a workload's file.
type variant string

const (
	cuda   variant = "cuda"
	openCL variant = "opencl"
	openMP variant = "openmp"
)

// contender is one way to run workloads. Those with the same variant and disabled share their binaries.
type contender struct {
	name     string
	variant  variant
	disabled string // an optimisation that gpu2cpu leaves out
	env      []string
}

func (o *options) contenders() ([]contender, error) {
	if err := os.MkdirAll(o.buildDir, 0o777); err != nil {
		return nil, err
	}
	var all []contender
	if o.gpu2cpu != "" {
		all = append(all, contender{name: ourName, variant: cuda})
	}
	if !installed(o.cxx) {
		if len(o.opencl) > 0 || len(all) == 0 {
			return nil, fmt.Errorf("%s not found; name a clang with --cxx", o.cxx)
		}
		notef("%s not found, so gpu2cpu runs without peers", o.cxx)
		return all, nil
	}
	specs := o.opencl
	if len(specs) == 0 {
		for _, icd := range icdsIn(systemICDs) {
			specs = append(specs, strings.TrimSuffix(filepath.Base(icd), ".icd")+"="+icd)
		}
	}
	for _, spec := range specs {
		c, err := openCLContender(spec, o.buildDir)
		if err != nil {
			return nil, fmt.Errorf("--opencl %s: %w", spec, err)
		}
		if slices.ContainsFunc(all, func(other contender) bool { return other.name == c.name }) {
			return nil, fmt.Errorf("--opencl %s: the names must differ", spec)
		}
		all = append(all, c)
	}
	return append(all, contender{name: openMPName, variant: openMP}), nil
}

var openCLSpec = regexp.MustCompile(`^(\w[\w.-]*)=([^,]+)((?:,\w+=[^,]*)*)$`)

// openCLContender makes the runtime that spec names the only one that the OpenCL loader can see.
func openCLContender(spec, buildDir string) (contender, error) {
	match := openCLSpec.FindStringSubmatch(spec)
	if match == nil || slices.Contains([]string{ourName, openMPName, bestOpenCL}, match[1]) {
		return contender{}, fmt.Errorf("expected NAME=ICD_OR_PREFIX[,VAR=VALUE...], with a name of its own")
	}
	name, location, settings := match[1], match[2], strings.Split(match[3], ",")[1:]
	icds := []string{location}
	if filepath.Ext(location) != ".icd" {
		icds = append(icdsIn(location), icdsIn(filepath.Join(location, systemICDs))...)
	}
	if len(icds) != 1 {
		return contender{}, fmt.Errorf("expected an .icd file, or a prefix with exactly one")
	}
	icd, err := os.ReadFile(icds[0])
	if err != nil {
		return contender{}, err
	}
	vendors := filepath.Join(buildDir, "vendors-"+name)
	if err := os.MkdirAll(vendors, 0o777); err != nil {
		return contender{}, err
	}
	env := []string{"OCL_ICD_VENDORS=" + vendors + "/", "OCL_ICD_FILENAMES=", "POCL_CACHE_DIR=" + filepath.Join(buildDir, "cache-"+name)}
	c := contender{name: name, variant: openCL, env: append(env, settings...)}
	return c, os.WriteFile(filepath.Join(vendors, "runtime.icd"), icd, 0o666)
}

func icdsIn(dir string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, "*.icd"))
	return paths
}
