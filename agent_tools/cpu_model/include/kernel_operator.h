// The CPU model of Ascend C. These headers give each instruction its documented signature and hand the
// operands, with their types erased, to the runtime in ../runtime, where the semantics are.
#pragma once

#include "cpu_model/keywords.h"
#include "cpu_model/launch.h"

#include "cpu_model/buffers.h"
#include "cpu_model/copy.h"
#include "cpu_model/debugging.h"
#include "cpu_model/fixpipe.h"
#include "cpu_model/load.h"
#include "cpu_model/load3d.h"
#include "cpu_model/mmad.h"
#include "cpu_model/reg_arithmetic.h"
#include "cpu_model/reg_move.h"
#include "cpu_model/scalar.h"
#include "cpu_model/sync.h"
#include "cpu_model/system.h"
#include "cpu_model/vector_arithmetic.h"
#include "cpu_model/vector_rearrange.h"
#include "cpu_model/vector_reduce.h"

// The device compiler makes these known to every source file.
#include "acl/acl.h"
