# For a project whose C++ files include Thrust. It follows rocm.mk.

ifneq ($(origin HIP_HOST),file)

# Goes in front of a host compiler, and hands such files to hipcc.
HIP_HOST = sh $(HIPPORT_HELPERS)/host.sh $(HIPPORT_HIPCC) --

# nvcc leaves a C++ file to the host compiler too, and so do make's built-in rules.
$(foreach command,HIPCC_COMMAND COMPILE.cc LINK.cc,$(eval $(command) = $$(HIP_HOST) $(value $(command))))

endif
