# A Windows 10 of Wine 8's, in $work. Sourced by .ci/windows, at the top of the repository.
# Each shim makes up for a named fault of Wine, and none is in the installer.

export WINEPREFIX=$work/prefix WINEDEBUG=-all LANG=C.UTF-8 PATH=$PWD/installer/wine:$PATH
# A hard name for every path in the profile. Wine's shortcuts would lose a letter from beyond the code page.
export USER="Clinique de l'œil"
# No offers of .NET or a browser, no menus on this desktop, and no debugger that waits after a crash.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe,winedbg.exe=d"
WINEDLLOVERRIDES+=";_wmi.pyd=d"  # it calls VariantToString, a stub that aborts
WINEDLLOVERRIDES+=";mountmgr.sys=d"  # each stat of a file would ask this other process, for a millisecond
WINEDLLOVERRIDES+=";ucrtbase,cfgmgr32=n,b"
export FREETYPE_PROPERTIES=truetype:interpreter-version=35  # or Wine draws text wider than it measures it
unset "${!PYTHON@}"  # a clinic has none, and one of them would keep every module from being cached
export RUNTIME=$WINEPREFIX/drive_c/users/$USER/AppData/Local/Programs/Interblink/runtime
suite=$WINEPREFIX/drive_c/suite

# NAME EXPORTS...: a system library that only passes calls on.
forward() {
  printf '%s\n' "LIBRARY $1.dll" EXPORTS "${@:2}" >"$work/shim.def"
  x86_64-w64-mingw32-as -o "$work/shim.o" /dev/null
  x86_64-w64-mingw32-ld --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/$1.dll" "$work"/shim.{o,def}
}

start_wine() {
  exec 4< <(exec Xvfb -displayfd 1 -screen 0 1920x1080x24 -nolisten tcp -noreset 2>/dev/null)
  trap "wineserver -k; kill $!" EXIT
  read -r -u 4 number
  export DISPLAY=:$number
  rm -rf "$WINEPREFIX"
  wine winecfg -v win10 &>/dev/null
  wineserver -w
  find "$WINEPREFIX/drive_c/users" -type l -exec rm {} \; -exec mkdir {} \;  # they lead to the real home
  cp "$work/python/ucrtbase.dll" "$WINEPREFIX/drive_c/windows/system32"  # Wine's lacks C99's complex numbers
  forward bcryptprimitives ProcessPrng=advapi32.SystemFunction036  # missing, and pydantic needs it
  forward cfgmgr32 CM_Get_Parent=setupapi.CM_Get_Parent CM_Get_Device_IDW=setupapi.CM_Get_Device_IDW \
    CM_MapCrToWin32Err=kernel32.GetLastError  # the last is missing, and pyserial binds it
  # Wine's own services start now and stay, or they would hold the first program's pipes open.
  wineserver -p
  wine wineboot &>/dev/null
}

add_shims() {
  cp installer/wine/sitecustomize.py "$RUNTIME/Lib"
  echo "import site" >>"$RUNTIME/python312._pth"
}

# The suite is copied without the packages, so that it can import only the installed ones.
add_test_tools() {
  mkdir -p "$suite"
  cp -a tests benchmarks docs ./*.md LICENSE pyproject.toml installer/wine/under_wine.py "$suite"
  uv pip freeze -q --target "$RUNTIME/Lib/site-packages" >"$work/installed.txt"
  uv pip install -q --python-platform windows --python-version 3.12 --only-binary :all: \
    --target "$suite/.libraries" -c "$work/installed.txt" -r pyproject.toml --extra test
  echo 'C:\suite\.libraries' >"$RUNTIME/Lib/site-packages/suite.pth"
  PYTHONPATH=.:installer python -B installer/wine/linux_tool.py "$suite/.tools"
}

# Under pytest's usual capture, Wine lets Tcl read none of its own files.
run_suite() (
  cd "$suite"
  [ $# -gt 0 ] || set -- -n 2 --dist loadgroup -v
  CI=true WINEPATH='C:\suite\.tools' windows "$RUNTIME/python.exe" -m pytest -p under_wine --capture=sys -rsfE "$@"
)
