// Answers questions about the AMDGPU tables of LLVM 23, for import_llvm.py. Not part of the build.
//
//   probe opcodes          a JSON line for each machine opcode
//   probe processor CPU    its features and occupancy limits, as JSON
//   probe decode           for each line "CPU FLIPS HEX": opcode, size and text, or "-".
//                          FLIPS lists features to toggle, with commas, or is "-".

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInst.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/MCInstrInfo.h"
#include "llvm/MC/MCRegisterInfo.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/MCTargetOptions.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/JSON.h"
#include <iostream>
#include <map>

using namespace llvm;

// These are in LLVM's static AMDGPU libraries, whose headers are not installed.
extern "C" void LLVMInitializeAMDGPUTargetInfo(), LLVMInitializeAMDGPUTargetMC(),
	LLVMInitializeAMDGPUDisassembler();
namespace llvm::AMDGPU
{
enum class OpName : uint8_t;
OpName getOperandIdxName(unsigned opcode, int16_t index);
int getMCOpcode(unsigned pseudo, unsigned family);
bool getMAIIsGFX940XDL(unsigned opcode);
bool getWMMAIsXDL(unsigned opcode);
namespace IsaInfo
{
unsigned getMaxWavesPerEU(const MCSubtargetInfo &);
unsigned getTotalNumVGPRs(const MCSubtargetInfo &);
unsigned getAddressableLocalMemorySize(const MCSubtargetInfo &);
} // namespace IsaInfo
} // namespace llvm::AMDGPU

namespace
{

constexpr unsigned encoding_families = 15;
const Triple triple("amdgcn-amd-amdhsa");

struct Tables {
	const Target &target;
	MCTargetOptions options{};
	std::unique_ptr<MCInstrInfo> instructions{ target.createMCInstrInfo() };
	std::unique_ptr<MCRegisterInfo> registers{ target.createMCRegInfo(triple) };
	std::unique_ptr<MCAsmInfo> syntax{ target.createMCAsmInfo(*registers, triple, options) };

	std::unique_ptr<MCSubtargetInfo> subtarget(StringRef cpu) const
	{
		return std::unique_ptr<MCSubtargetInfo>(
			target.createMCSubtargetInfo(triple, cpu, ""));
	}
};

json::Array register_names(const Tables &tables, ArrayRef<MCPhysReg> registers)
{
	json::Array names;
	for (MCPhysReg reg : registers)
		names.push_back(tables.registers->getName(reg));
	return names;
}

json::Array operands_of(const Tables &tables, const MCInstrDesc &description, unsigned mode)
{
	json::Array operands;
	for (unsigned n = 0; n < description.getNumOperands(); n++) {
		const MCOperandInfo &info = description.operands()[n];
		int id = tables.instructions->getOpRegClassID(info, mode);
		const MCRegisterClass *kind = id < 0 ? nullptr : &tables.registers->getRegClass(id);
		operands.push_back(json::Object{
			{ "name", int(AMDGPU::getOperandIdxName(description.getOpcode(), n)) },
			{ "type", info.OperandType },
			{ "class", kind ? tables.registers->getRegClassName(kind) : "" },
			{ "bits", kind ? kind->getSizeInBits() : 0 },
			{ "tied", description.getOperandConstraint(n, MCOI::TIED_TO) },
		});
	}
	return operands;
}

void list_opcodes(const Tables &tables)
{
	const MCInstrInfo &all = *tables.instructions;
	unsigned mode = tables.subtarget("gfx908")->getHwMode(MCSubtargetInfo::HwMode_RegInfo);
	std::map<unsigned, json::Array> pseudos;

	for (unsigned op = 0; op < all.getNumOpcodes(); op++)
		for (unsigned family = 0; all.get(op).isPseudo() && family < encoding_families;
		     family++)
			pseudos[AMDGPU::getMCOpcode(op, family)].push_back(all.getName(op));
	for (unsigned op = 0; op < all.getNumOpcodes(); op++) {
		const MCInstrDesc &description = all.get(op);
		outs() << json::Value(json::Object{
				  { "name", all.getName(op) },
				  { "pseudos", std::move(pseudos[op]) },
				  { "flags", description.TSFlags },
				  { "results", description.getNumDefs() },
				  { "operands", operands_of(tables, description, mode) },
				  { "reads", register_names(tables, description.implicit_uses()) },
				  { "writes", register_names(tables, description.implicit_defs()) },
				  { "xdl",
				    AMDGPU::getMAIIsGFX940XDL(op) || AMDGPU::getWMMAIsXDL(op) },
			  })
		       << '\n';
	}
}

void describe_processor(const Tables &tables, StringRef cpu)
{
	auto subtarget = tables.subtarget(cpu);
	json::Array features;

	for (const SubtargetFeatureKV *feature : subtarget->getEnabledProcessorFeatures())
		features.push_back(feature->key());
	outs() << json::Value(json::Object{
			  { "features", std::move(features) },
			  { "waves", AMDGPU::IsaInfo::getMaxWavesPerEU(*subtarget) },
			  { "vgprs", AMDGPU::IsaInfo::getTotalNumVGPRs(*subtarget) },
			  { "lds", AMDGPU::IsaInfo::getAddressableLocalMemorySize(*subtarget) },
		  })
	       << '\n';
}

struct Disassembler {
	std::unique_ptr<MCSubtargetInfo> subtarget;
	std::unique_ptr<MCContext> context;
	std::unique_ptr<MCDisassembler> decoder;

	Disassembler(const Tables &tables, StringRef cpu, StringRef flips)
	    : subtarget(tables.subtarget(cpu))
	{
		for (const SubtargetFeatureKV &feature : subtarget->getAllProcessorFeatures())
			if (is_contained(split(flips, ','), feature.key()))
				subtarget->ToggleFeature(feature.Value);
		context = std::make_unique<MCContext>(triple, *tables.syntax, *tables.registers,
						      *subtarget);
		decoder.reset(tables.target.createMCDisassembler(*subtarget, *context));
	}
};

void decode_lines(const Tables &tables)
{
	std::unique_ptr<MCInstPrinter> printer(tables.target.createMCInstPrinter(
		triple, 0, *tables.syntax, *tables.instructions, *tables.registers));
	std::map<std::string, Disassembler> known;

	std::ios::sync_with_stdio(false);
	for (std::string cpu, flips, hex; std::cin >> cpu >> flips >> hex; outs().flush()) {
		Disassembler &tool =
			known.try_emplace(cpu + flips, tables, cpu, flips).first->second;
		std::string bytes = fromHex(hex);
		MCInst inst;
		uint64_t size;

		if (tool.decoder->getInstruction(inst, size, arrayRefFromStringRef(bytes), 0,
						 nulls()) == MCDisassembler::Fail) {
			outs() << "-\n";
			continue;
		}
		outs() << tables.instructions->getName(inst.getOpcode()) << ' ' << size << ' ';
		printer->printInst(&inst, 0, "", *tool.subtarget, outs());
		outs() << '\n';
	}
}

} // namespace

int main(int argc, char **argv)
{
	LLVMInitializeAMDGPUTargetInfo();
	LLVMInitializeAMDGPUTargetMC();
	LLVMInitializeAMDGPUDisassembler();
	std::string error;
	Tables tables{ *TargetRegistry::lookupTarget(triple, error) };
	StringRef command = argc > 1 ? argv[1] : "";

	if (command == "opcodes")
		list_opcodes(tables);
	else if (command == "processor" && argc == 3)
		describe_processor(tables, argv[2]);
	else if (command == "decode")
		decode_lines(tables);
	else
		return 2;
	return 0;
}
