/* What nearly every file of the binding works with. */
#pragma once

#include "access.h"
#include "boxes.h"
#include "java-strings.h"
#include "jdk.h"
#include "known.h"
#include "mirrors.h"
#include "names.h"
#include "natives.h"
#include <petri/exceptions.h>
#include <petri/linking.h>
#include <petri/symbols.h>
#include <petri/versions.h>
#include <petri/vm.h>
