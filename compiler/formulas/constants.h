// Written by tools/fit_constants.py. A number is the sum of its parts. A polynomial starts with its
// lowest power, and its comment gives the relative error that it causes, in units of 2^-digits.
#pragma once

#include <array>
#include <cstddef>

namespace brook::formulas {

template <typename Float> struct Constants;

// clang-format off
// NOLINTBEGIN(modernize-use-std-numbers)
template <> struct Constants<float> {
    static constexpr std::array ln2{0x1.62e43p-1F, -0x1.05c61p-29F};
    static constexpr std::array log2OfE{0x1.715476p+0F, 0x1.4ae0cp-26F};
    static constexpr std::array log10OfE{0x1.bcb7b2p-2F, -0x1.5b235ep-27F};
    static constexpr std::array log10Of2{0x1.344136p-2F, -0x1.ec10cp-27F};
    static constexpr std::array halfPi{0x1.921fb6p+0F, -0x1.777a5cp-25F, -0x1.ee59dap-50F};
    static constexpr std::array twoThirds{0x1.555556p-1F, -0x1.555556p-26F};
    static constexpr std::array logOfRootOfTwoPi{0x1.d67f1cp-1F, 0x1.0c97d6p-26F};
    /// The bits of 2 / pi, from the 64th before the point.
    static constexpr std::array twoOverPi{0x00000000U, 0x00000000U, 0xa2f9836eU, 0x4e441529U,
        0xfc2757d1U, 0xf534ddc0U, 0xdb629599U, 0x3c439041U, 0xfe5163abU};
    static constexpr size_t limbsInWindow = 3;
    static constexpr float erfEnd = 4;
    static constexpr float erfcEnd = 10.25;
    static constexpr int stirlingStart = 4;
    /// (e^x - 1 - x) / x^2: 0.053
    static constexpr std::array exp{0x1.fffffcp-2F, 0x1.55549p-3F, 0x1.5558a2p-5F, 0x1.123ac8p-7F,
        0x1.6a5e04p-10F};
    /// (e^x - 1 - x) / x^2: 0.23
    static constexpr std::array expm1{0x1.fffffep-2F, 0x1.5554bp-3F, 0x1.555718p-5F, 0x1.1227b8p-7F,
        0x1.6b7182p-10F};
    /// (2^x - 1) / x: 0.066
    static constexpr std::array exp2{0x1.62e43p-1F, 0x1.ebfbd6p-3F, 0x1.c6af76p-5F, 0x1.3b3208p-7F,
        0x1.5f0b86p-10F, 0x1.3eb4ccp-13F};
    /// (sinh(x) - x) / x^3, in x^2: 0.00088
    static constexpr std::array sinh{0x1.555556p-3F, 0x1.110fep-7F, 0x1.a293aep-13F};
    /// (cosh(x) - 1) / x^2, in x^2: 0.0017
    static constexpr std::array cosh{0x1p-1F, 0x1.5554e4p-5F, 0x1.6d5164p-10F};
    /// (tanh(x) - x) / x^3, in x^2: 0.076
    static constexpr std::array tanh{-0x1.555532p-2F, 0x1.110704p-3F, -0x1.b838ap-5F,
        0x1.5211c4p-6F, -0x1.758facp-8F};
    /// (log(1 + x) - x) / x^2: 0.51
    static constexpr std::array log{-0x1.fffffap-2F, 0x1.5556f4p-2F, -0x1.0004bp-2F, 0x1.98d2b2p-3F,
        -0x1.535a0cp-3F, 0x1.3182cep-3F, -0x1.251696p-3F, 0x1.65fc36p-4F};
    /// (2 atanh(x) - 2 x - 2 x^3 / 3) / x^5, in x^2: 0.013
    static constexpr std::array preciseLog{0x1.999ap-2F, 0x1.245282p-2F, 0x1.dfa076p-3F};
    /// A first guess at 1 / cbrt(1 + x): 3e+04
    static constexpr std::array inverseCbrt{0x1.002742p+0F, -0x1.643b34p-2F, 0x1.ad5efep-3F};
    /// (sin(x) - x) / x^3, in x^2: 0.07
    static constexpr std::array sin{-0x1.555544p-3F, 0x1.1106cap-7F, -0x1.991e08p-13F};
    /// (cos(x) - 1) / x^2, in x^2: 0.0024
    static constexpr std::array cos{-0x1p-1F, 0x1.55554ap-5F, -0x1.6c0c16p-10F, 0x1.99df46p-16F};
    /// (asin(x) - x) / x^3, in x^2: 0.082
    static constexpr std::array asin{0x1.5555c8p-3F, 0x1.330206p-4F, 0x1.747b72p-5F, 0x1.8c415ap-6F,
        0x1.5959aap-5F};
    /// (atan(x) - x) / x^3, in x^2: 0.28
    static constexpr std::array atan{-0x1.5554dcp-2F, 0x1.9978eep-3F, -0x1.230abp-3F,
        0x1.b4dfdcp-4F, -0x1.3553f6p-4F, 0x1.61f768p-5F, -0x1.0c243p-6F, 0x1.7ec274p-9F};
    /// (sincpi(x) - 1) / x^2, in x^2: 0.11
    static constexpr std::array sincpi{-0x1.a51a5ap+0F, 0x1.9f993cp-1F, -0x1.8607dp-3F,
        0x1.95019ap-6F};
    /// erf(x) / x - 1, in x^2: 0.025
    static constexpr std::array erf{0x1.06eba8p-3F, -0x1.81273ep-2F, 0x1.ce2cf2p-4F,
        -0x1.b7f88cp-6F, 0x1.54017p-8F, -0x1.a3d7ecp-11F, 0x1.4916f2p-14F};
    /// log(erfc(1 + x)): 0.13
    static constexpr std::array logErfc{-0x1.d97fcp+0F, -0x1.51c99ep+1F, -0x1.afaec8p-1F,
        -0x1.53a778p-5F, 0x1.423c3cp-7F, -0x1.d4e2eap-10F, 0x1.726e92p-13F};
    /// (1 + 2 x) e^(x^2) erfc(x) - 1, in x / (x + 3) - 1 / 2: 0.14
    static constexpr std::array erfc{0x1.03148cp-2F, -0x1.15c08ap-2F, -0x1.85a23ep-3F,
        0x1.09840ep+0F, -0x1.e88544p+0F, 0x1.17bf5ep+1F, -0x1.861a8p+0F, 0x1.4eaedcp-2F,
        0x1.08203cp-1F, -0x1.8a16a6p-2F, -0x1.0e7eb2p-2F};
    /// x times what Stirling's formula lacks of lgamma(x), in 1 / x^2: 0.13
    static constexpr std::array stirling{0x1.555552p-4F, -0x1.6bdd6cp-9F, 0x1.81b72cp-11F};
    /// lgamma(1 + x) / x: 0.22
    static constexpr std::array lgammaNearOne{-0x1.2788dp-1F, 0x1.a51a64p-1F, -0x1.9a4cf8p-2F,
        0x1.151698p-2F, -0x1.a8e6e6p-3F, 0x1.59bbb4p-3F, -0x1.227cf8p-3F, 0x1.2070dcp-3F,
        -0x1.166bccp-3F};
    /// lgamma(2 + x) / x: 0.27
    static constexpr std::array lgammaNearTwo{0x1.b0ee6p-2F, 0x1.4a34cep-2F, -0x1.13df24p-4F,
        0x1.51283cp-6F, -0x1.e5b0e2p-8F, 0x1.832b38p-9F, -0x1.00b504p-10F};
};

template <> struct Constants<double> {
    static constexpr std::array ln2{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56};
    static constexpr std::array log2OfE{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56};
    static constexpr std::array log10OfE{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57};
    static constexpr std::array log10Of2{0x1.34413509f79ffp-2, -0x1.9dc1da994fd21p-59};
    static constexpr std::array halfPi{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54,
        -0x1.f1976b7ed8fbcp-110};
    static constexpr std::array twoThirds{0x1.5555555555555p-1, 0x1.5555555555555p-55};
    static constexpr std::array logOfRootOfTwoPi{0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};
    /// The bits of 2 / pi, from the 64th before the point.
    static constexpr std::array twoOverPi{0x00000000U, 0x00000000U, 0xa2f9836eU, 0x4e441529U,
        0xfc2757d1U, 0xf534ddc0U, 0xdb629599U, 0x3c439041U, 0xfe5163abU, 0xdebbc561U, 0xb7246e3aU,
        0x424dd2e0U, 0x06492eeaU, 0x09d1921cU, 0xfe1deb1cU, 0xb129a73eU, 0xe88235f5U, 0x2ebb4484U,
        0xe99c7026U, 0xb45f7e41U, 0x3991d639U, 0x835339f4U, 0x9c845f8bU, 0xbdf9283bU, 0x1ff897ffU,
        0xde05980fU, 0xef2f118bU, 0x5a0a6d1fU, 0x6d367ecfU, 0x27cb09b7U, 0x4f463f66U, 0x9e5fea2dU,
        0x7527bac7U, 0xebe5f17bU, 0x3d0739f7U, 0x8a5292eaU, 0x6bfb5fb1U, 0x1f8d5d08U, 0x56033046U};
    static constexpr size_t limbsInWindow = 6;
    static constexpr double erfEnd = 6;
    static constexpr double erfcEnd = 27.5;
    static constexpr int stirlingStart = 8;
    /// (e^x - 1 - x) / x^2: 0.034
    static constexpr std::array exp{0x1.000000000000ap-1, 0x1.55555555554ffp-3,
        0x1.5555555550684p-5, 0x1.111111112672ep-7, 0x1.6c16c1848a1cfp-10, 0x1.a01a013161508p-13,
        0x1.a019991ec0844p-16, 0x1.71df156913a7ap-19, 0x1.28ae40c87e563p-22, 0x1.ad990e53ce8efp-26};
    /// (e^x - 1 - x) / x^2: 0.17
    static constexpr std::array expm1{0x1.0000000000005p-1, 0x1.555555555553ep-3,
        0x1.55555555520ecp-5, 0x1.1111111117c05p-7, 0x1.6c16c17f3c2abp-10, 0x1.a01a017c21c29p-13,
        0x1.a019a66fa2ac6p-16, 0x1.71de77816ffc5p-19, 0x1.28a2c8f13445dp-22, 0x1.ae86e62320d5ap-26};
    /// (2^x - 1) / x: 0.048
    static constexpr std::array exp2{0x1.62e42fefa39efp-1, 0x1.ebfbdff82c5a4p-3,
        0x1.c6b08d704a127p-5, 0x1.3b2ab6fba01b2p-7, 0x1.5d87fe78a000ep-10, 0x1.4309130ebe986p-13,
        0x1.ffcbfc5e6b6fep-17, 0x1.62bfc7d7dd59ap-20, 0x1.b5253546417d3p-24, 0x1.e61af3c674c02p-28,
        0x1.e9559792725f8p-32};
    /// (sinh(x) - x) / x^3, in x^2: 0.0024
    static constexpr std::array sinh{0x1.5555555555559p-3, 0x1.111111110f647p-7,
        0x1.a01a01b00cc09p-13, 0x1.71ddf7f0c4b5ap-19, 0x1.af5f6c422715p-26};
    /// (cosh(x) - 1) / x^2, in x^2: 0.032
    static constexpr std::array cosh{0x1.000000000000cp-1, 0x1.555555554fe0ap-5,
        0x1.6c16c18607be5p-10, 0x1.a01995b2ea6d6p-16, 0x1.28b103c5e8865p-22};
    /// (tanh(x) - x) / x^3, in x^2: 0.092
    static constexpr std::array tanh{-0x1.55555555554ffp-2, 0x1.111111110aca4p-3,
        -0x1.ba1ba1b504d0cp-5, 0x1.664f477aa2f55p-6, -0x1.226e162719e8p-7, 0x1.d6cf2785ec261p-9,
        -0x1.7d689e50c3329p-10, 0x1.3365f62e1e7b3p-11, -0x1.df54a657af4abp-13,
        0x1.438f67c85647ap-14, -0x1.0da40814d14b5p-16};
    /// (2 atanh(x) - 2 x) / x^3, in x^2: 0.011
    static constexpr std::array log{0x1.5555555555592p-1, 0x1.999999997ff2bp-2,
        0x1.24924941dffb6p-2, 0x1.c71c521587bfep-3, 0x1.74663cab74afbp-3, 0x1.39a1ef7b21dafp-3,
        0x1.2f03771d2ac2dp-3};
    /// (2 atanh(x) - 2 x - 2 x^3 / 3) / x^5, in x^2: 0.071
    static constexpr std::array preciseLog{0x1.9999999999b3p-2, 0x1.2492492457d7bp-2,
        0x1.c71c722d62834p-3, 0x1.745ce9e4fa361p-3, 0x1.3b1eebb5d7f17p-3, 0x1.0f7ff21d258fp-3,
        0x1.0e42577a7331p-3};
    /// A first guess at 1 / cbrt(1 + x): 1.6e+13
    static constexpr std::array inverseCbrt{0x1.00274258f763bp+0, -0x1.643b339cd6304p-2,
        0x1.ad5ee2e5fc203p-3};
    /// (sin(x) - x) / x^3, in x^2: 0.038
    static constexpr std::array sin{-0x1.5555555555547p-3, 0x1.111111110f576p-7,
        -0x1.a01a019bae1fcp-13, 0x1.71de351f8ddc5p-19, -0x1.ae5e20023cf2ap-26,
        0x1.5d7e5af4c1e92p-33};
    /// (cos(x) - 1) / x^2, in x^2: 0.00062
    static constexpr std::array cos{-0x1p-1, 0x1.5555555555549p-5, -0x1.6c16c16c14bf2p-10,
        0x1.a01a019c2ab1ap-16, -0x1.27e4f7aa54c4fp-22, 0x1.1ee9abf87a688p-29,
        -0x1.8f8df1ebc23a6p-37};
    /// (asin(x) - x) / x^3, in x^2: 0.13
    static constexpr std::array asin{0x1.555555555539p-3, 0x1.333333336e803p-4,
        0x1.6db6db427b0c4p-5, 0x1.f1c72c38b25p-6, 0x1.6e89f4479c022p-6, 0x1.1c6be12f018d6p-6,
        0x1.c6fdcb2dabb2p-7, 0x1.8ec2bd2401a5dp-7, 0x1.abd1866e7b25dp-8, 0x1.3ff32e2f8a565p-6,
        -0x1.09d0d65bd7b19p-6, 0x1.056ca214a400cp-5};
    /// (atan(x) - x) / x^3, in x^2: 0.25
    static constexpr std::array atan{-0x1.555555555544bp-2, 0x1.9999999984035p-3,
        -0x1.2492491f9fd65p-3, 0x1.c71c709db5b0dp-4, -0x1.745d022b950c9p-4, 0x1.3b12b2b609e15p-4,
        -0x1.11089bb178b2fp-4, 0x1.e1780a5b73547p-5, -0x1.ad328b2879f6dp-5, 0x1.7ee3720ec7a2fp-5,
        -0x1.4f440473782aep-5, 0x1.1713feab1c04ap-5, -0x1.a721df74a0507p-6, 0x1.16278a466d6c9p-6,
        -0x1.2cf082bea6f9bp-7, 0x1.f95e0dc26a31bp-9, -0x1.311f846f8da2dp-10, 0x1.d3a7f0609fcecp-13,
        -0x1.53d60e4cdb9e8p-16};
    /// (sincpi(x) - 1) / x^2, in x^2: 0.0031
    static constexpr std::array sincpi{-0x1.a51a6625307d3p+0, 0x1.9f9cb402bc429p-1,
        -0x1.86a8e4720a1ddp-3, 0x1.ac6805cc89ba8p-6, -0x1.33816997c68e1p-9, 0x1.3746a18906697p-13,
        -0x1.d3e6a54463b82p-18, 0x1.07438fbd6bd07p-22};
    /// erf(x) / x - 1, in x^2: 0.12
    static constexpr std::array erf{0x1.06eba8214db68p-3, -0x1.812746b0379b2p-2,
        0x1.ce2f21a0408dp-4, -0x1.b82ce311ee02ep-6, 0x1.565bccf7e1689p-8, -0x1.c02db0146ce36p-11,
        0x1.f9a2b750476f6p-14, -0x1.f4ca1ffd5eb4ap-17, 0x1.b97e4105d3deap-20,
        -0x1.5bfe62bc3b606p-23, 0x1.d6e35648f5c1dp-27, -0x1.ab142f91f1e08p-31};
    /// log(erfc(1 + x)): 0.067
    static constexpr std::array logErfc{-0x1.d97fbf27aa2a1p+0, -0x1.51c9b0006c228p+1,
        -0x1.afabc11a2a888p-1, -0x1.5477f09a275e8p-5, 0x1.48c9d38ec5138p-7, -0x1.033f5b5051a3bp-9,
        0x1.f1b09011f35b1p-13, 0x1.b92891c5b3791p-16, -0x1.c8497eac6fd7dp-16, 0x1.446d340933facp-17,
        -0x1.1dce288db8577p-19, 0x1.b41b68a3c807cp-23, 0x1.f9d27637b6d94p-25, -0x1.219022ff4cc6p-25,
        0x1.277f59dd572e2p-27, -0x1.6e627fd3c72f9p-30, 0x1.097665330256ap-33,
        -0x1.5aca4fa233e81p-38};
    /// (1 + 2 x) e^(x^2) erfc(x) - 1, in x / (x + 3) - 1 / 2: 0.25
    static constexpr std::array erfc{0x1.03148b5f9261dp-2, -0x1.15c084bb9e8dcp-2,
        -0x1.85a15c58aa6p-3, 0x1.098366a5b3c9fp+0, -0x1.e88b803a4984bp+0, 0x1.17ca28781b1cdp+1,
        -0x1.8574c40b92cf3p+0, 0x1.4b884df3eda5fp-2, 0x1.ef1bdd09b70aap-2, -0x1.98db4686077a8p-2,
        -0x1.b91251f592a67p-4, 0x1.06595fd58db62p-2, 0x1.4c192f5f223acp-6, -0x1.51258e31b8a3p-3,
        -0x1.8718120beef9bp-7, 0x1.d09e90a6af4e8p-4, 0x1.7784d63afe9a7p-6, -0x1.433d40efbae26p-4,
        -0x1.197ca8f93643cp-5, 0x1.81aa1c0d52afbp-5, 0x1.163761cf73d76p-5, -0x1.0e8ed63b8019fp-6,
        -0x1.0e9a02676a3ep-6};
    /// x times what Stirling's formula lacks of lgamma(x), in 1 / x^2: 0.0056
    static constexpr std::array stirling{0x1.5555555555555p-4, -0x1.6c16c16c10b13p-9,
        0x1.a01a015edb18bp-11, -0x1.38133307948fcp-11, 0x1.b9215305590d8p-11,
        -0x1.ee784edd5c36dp-10, 0x1.46b07bb96e68dp-8};
    /// lgamma(1 + x) / x: 0.13
    static constexpr std::array lgammaNearOne{-0x1.2788cfc6fb619p-1, 0x1.a51a6625307d3p-1,
        -0x1.9a4d55beab199p-2, 0x1.151322ac7d8fdp-2, -0x1.a8b9c17aebcb4p-3, 0x1.5b40cb101002dp-3,
        -0x1.2703a1af5c831p-3, 0x1.010b369ed2dd5p-3, -0x1.c8068de47412ap-4, 0x1.9a01f3e8712e7p-4,
        -0x1.7486e2e63ea82p-4, 0x1.556734035e18bp-4, -0x1.3bac98071f5ccp-4, 0x1.2505dbca0b61ep-4,
        -0x1.08695db55f8d6p-4, 0x1.f1590d8ed75ffp-5, -0x1.378cd5d54a8dcp-4, 0x1.23385e33986d8p-4};
    /// lgamma(2 + x) / x: 0.11
    static constexpr std::array lgammaNearTwo{0x1.b0ee6072093cep-2, 0x1.4a34cc4a60fa6p-2,
        -0x1.13e001a557519p-4, 0x1.51322ac7d87b7p-6, -0x1.e404fc223cdccp-8, 0x1.7add6ead88141p-9,
        -0x1.38ac5b50f4bdap-10, 0x1.0b36af396b814p-11, -0x1.d3fe644c18333p-13,
        0x1.a12867294aac6p-14, -0x1.787fb43c02546p-15, 0x1.57c15ee44763ep-16,
        -0x1.4cd944698a3a8p-17, 0x1.33f51435d88b7p-18};
};

// NOLINTEND(modernize-use-std-numbers)
// clang-format on

} // namespace brook::formulas
