#!/usr/bin/env bash
# Installs the Windows build of Python in a folder, and tttac in a virtual environment of it.
# Afterwards, FOLDER/python runs that environment's Python under Wine.
#
# It needs micromamba, and Debian's packages wine, wine64 and binutils-mingw-w64-x86-64.
set -euo pipefail
for program in micromamba wine x86_64-w64-mingw32-ld; do
  command -v "$program" >/dev/null || { echo "$program is missing: see $0" >&2; exit 1; }
done
folder=$(realpath --canonicalize-missing "$1")
rm -rf "$folder"/{base,venv,wine}
# Later versions of Python call functions that Wine 8 lacks, such as CopyFile2.
micromamba create --yes --quiet --platform win-64 --prefix "$folder/base" python=3.11

cat >"$folder/variables" <<END
export WINEPREFIX='$folder/wine' WINEDEBUG=-all WINEPATH='Z:$folder/base;Z:$folder/base/Library/bin'
# Torch needs Microsoft's own C runtime, which comes with Python. A crash must not open a debugger.
export WINEDLLOVERRIDES='ucrtbase,msvcp140,vcruntime140,vcruntime140_1=native,builtin;winedbg.exe='
# Wine cannot describe the processors to OpenMP.
export KMP_AFFINITY=disabled OMP_NUM_THREADS=1
END
source "$folder/variables"
wine winecfg -v win10

# Extensions written in Rust call ProcessPrng, which Wine 8 lacks. An older function does the same.
echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' >"$folder/random.def"
x86_64-w64-mingw32-ld --shared --entry 0 "$folder/random.def" \
  --output "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"

# Under Wine, Python cannot start if a standard stream is a file, so it is given pipes.
cat >"$folder/python" <<END
#!/usr/bin/env bash
set -o pipefail
source '$folder/variables'
: | wine '$folder/venv/Scripts/python.exe' "\$@" 2>&1 | cat
END
chmod +x "$folder/python"
: | wine "$folder/base/python.exe" -m venv "Z:$folder/venv" 2>&1 | cat
"$folder/python" -m pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'

# Asked for another process's times, Wine 8 gives the caller's own. Those of its threads are right.
cat >>"$folder/venv/Lib/site-packages/psutil/__init__.py" <<'END'
def _times_of_threads(process, times=Process().cpu_times()):
    threads = process.threads()
    user = sum(thread.user_time for thread in threads)
    return times._replace(user=user, system=sum(thread.system_time for thread in threads))
Process.cpu_times = _common.memoize_when_activated(_times_of_threads)
END
