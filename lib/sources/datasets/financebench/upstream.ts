import type { Upstream } from '../files/upstream.js';

export const QUESTIONS_FILE = 'data/financebench_open_source.jsonl';

/** The filings of the full selection, with the SHA-256 of each PDF. */
export const FILINGS: Record<string, string> = {
  AMAZON_2017_10K: 'f8af08ff6c4147351ec3a6e5e2c74e104678ce68fb0d6d476b1e43f685c09a3f',
  'AMCOR_2022_8K_dated-2022-07-01': '1de32e72c265486469f3b1c7cbfbe064a27055e60f7b43a81439986dda9025ad',
  AMCOR_2023Q4_EARNINGS: 'd155b7808e78167831648f476b7e3578e2d98645dee30862bbef4ff50fa24bf4',
  AMD_2022_10K: 'a3bd74088fae0ad4aa03d04998a1f4c64fd0b3c693841601b0ac49b46cf5c1f4',
  AMERICANEXPRESS_2022_10K: 'd3bbc7ab23d6160e07eab50a359e4d68c40efff9fde3baa168e7c40e06f568e6',
  BESTBUY_2023_10K: '7ca465d31a08be29e8c08d756644d33d818c7254a1215720f265227005cda696',
  BESTBUY_2024Q2_10Q: 'cf9efb922bdd28d726d7e1605c5fa1f263dda72e033989e3bc9ee3a3bb356c03',
  BOEING_2022_10K: '09285ff7ee737d3302977104aa05cc53c9dfb0161f3461a89b583dc38b9f2ab6',
  'FOOTLOCKER_2022_8K_dated-2022-05-20': '865f22331a5943a85e53e38d1753addbeb6c42270853cddd0abc73ab23d150e9',
  'FOOTLOCKER_2022_8K_dated_2022-08-19': '70fd2d5bfc6955424196b372a5273ffbc74d2f0153f291e10e73edc37962a14e',
  JOHNSON_JOHNSON_2022Q4_EARNINGS: '7ae6bf6f9a998d19e23fd796b58b0f2015085c74712253b78fb90174c12436a7',
  'JOHNSON_JOHNSON_2023_8K_dated-2023-08-30':
    '0601a4b9f15e4400ced1b2ccb81c309cb66844fbac6b975a76dc490501bea95a',
  MGMRESORTS_2022Q4_EARNINGS: 'fe9126b17c3656e50d53741b13cb5fb233d4adaf922e4d84072b1d5e564fbfbd',
  NETFLIX_2017_10K: '981a69bba010dd1709c74ccec9ca26c61635c02a4f22b76345d26021e88077d6',
  PEPSICO_2023Q1_EARNINGS: 'a705483ea6c548a2f67c421bc24ced391a6beb8487600b44b54e9ae2aca1f31c',
  'PEPSICO_2023_8K_dated-2023-05-05': 'e8591d6f83d810a0f9edfc540a1a21aa6269a6de4c756b5eb808d5dbbea330ed',
  Pfizer_2023Q2_10Q: 'bf6c059a1dd71bd56581c94bce650bd85b56de2f4d0a25b45f05804a8bd6684d',
  ULTABEAUTY_2023Q4_EARNINGS: 'c7df6210a627042e231c9579982648a43f3ff8b630b4020540330c2a85e0d781',
};

export const pdfPath = (filing: string) => `pdfs/${filing}.pdf`;

export const UPSTREAM: Upstream = {
  host: 'github',
  repo: 'patronus-ai/financebench',
  revision: 'cc39aeb4afdf33909ee1412188bf89035950c2eb',
  files: {
    [QUESTIONS_FILE]: 'a5a2aa673e573e55675fc3c0f9aa38c1cf59d2abc91edb077534f71f10a71877',
    ...Object.fromEntries(Object.entries(FILINGS).map(([filing, hash]) => [pdfPath(filing), hash])),
  },
};
